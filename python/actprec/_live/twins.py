"""Decides whether an overflow is absorbed, as tanh absorbs the infinite cube in GPT-2's GELU.

From the overflow on, the pointwise operations are repeated on two copies: one that overflows as fp16 does, and one that
does not. It was absorbed if the two agree wherever anything else makes use of the value.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from .calls import Operation
from .extents import FP16_OVERFLOW, LARGE, Measured
from .rows import Row
from .tensors import Layout

# Two units in fp16's last place.
TOLERANCE = 2.0**-9


@dataclasses.dataclass
class Twins:
    true: torch.Tensor
    overflowed: torch.Tensor
    layout: Layout
    """Of the tensor that they stand for, which a view of it does not share."""
    finite: bool
    """Whether that tensor is."""
    number: int
    rows: tuple[Row, ...] = ()
    """Those that overflowed on the way; none once that has left no trace."""

    def agree(self) -> torch.Tensor:
        size = self.true.abs()
        largest = size.max()
        excess = (self.true - self.overflowed).abs_().sub_(size, alpha=TOLERANCE).max()
        return (excess <= TOLERANCE * largest.clamp(max=1)) & (largest < LARGE) & self.finite

    def leave_no_trace(self) -> torch.Tensor:
        lowest, highest = torch.aminmax(self.true)
        return self.true.eq(self.overflowed).all() & (highest.maximum(-lowest) < LARGE) & self.finite


def repeat(
    operation: Operation, arguments: Sequence[Any], keywords: Any, twins: Mapping[int, Twins], result: Measured
) -> tuple[torch.Tensor, torch.Tensor]:
    """A pointwise operation's result for each copy. `twins` stand in for the arguments at their places."""
    # fp32 holds whatever stays finite in the model's own run. MPS has nothing wider.
    has_fp64 = result.values.is_cpu or result.values.is_cuda
    is_wide = any(values.itemsize == 8 for values in (result.values, *(pair.true for pair in twins.values())))
    dtype = torch.float64 if has_fp64 and (is_wide or not result.finite) else torch.float32

    def widened(value: Any) -> Any:
        is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
        return value.to(dtype, copy=operation._schema.is_mutable) if is_float else value

    def result_with(copies: Mapping[int, torch.Tensor]) -> torch.Tensor:
        return operation(*(widened(copies.get(place, value)) for place, value in enumerate(arguments)), **keywords)

    true = result_with({place: pair.true for place, pair in twins.items()})
    overflowed = result_with({place: pair.overflowed for place, pair in twins.items()}) if twins else true
    return true, overflowed / overflowed.abs().lt_(FP16_OVERFLOW)  # dividing by zero gives the infinity of each sign

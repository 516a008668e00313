"""Decides whether an overflow is absorbed, as tanh absorbs the infinite cube in GPT-2's GELU.

From the overflow on, the pointwise operations are repeated on two copies: one that overflows as fp16 does, and one that
does not. It was absorbed if the two agree wherever anything else makes use of the value.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from .rows import Row
from .tensors import FP16_OVERFLOW, LARGE

# Two units in fp16's last place.
TOLERANCE = 2.0**-9


class Twins(NamedTuple):
    true: torch.Tensor
    overflowed: torch.Tensor
    layout: tuple[Any, ...]
    """Of the tensor that they stand for, which a view of it does not share."""
    rows: tuple[Row, ...]
    """Those that overflowed on the way."""

    def stand_for(self, values: torch.Tensor) -> bool:
        return self.layout == _layout(values)

    def settle(self, values: torch.Tensor) -> None:
        """Call it when the value is put to use."""
        size = self.true.abs()
        error = (self.true - self.overflowed).abs()
        close = error <= TOLERANCE * (size + size.max().clamp(max=1))
        if not (close.all() and size.max() < LARGE and values.isfinite().all()):
            self.expose()

    def expose(self) -> None:
        for row in self.rows:
            row.exposed = True


def _layout(values: torch.Tensor) -> tuple[Any, ...]:
    return values.shape, values.stride(), values.storage_offset()


def _widened(value: Any) -> Any:
    if not isinstance(value, torch.Tensor) or not value.is_floating_point():
        return value
    return value.detach().to(torch.float32 if value.is_mps else torch.float64, copy=True)


def repeat(
    operation: Callable[..., torch.Tensor], arguments: Sequence[Any], keywords: Any, twins: Sequence[Twins | None]
) -> tuple[torch.Tensor, torch.Tensor]:
    """A pointwise operation's result for each copy. `twins` has an item for each argument."""
    true, overflowed = (
        operation(*(_widened(pair[copy] if pair else value) for value, pair in zip(arguments, twins)), **keywords)
        for copy in (0, 1)
    )
    return true, torch.where(overflowed.abs() >= FP16_OVERFLOW, overflowed * math.inf, overflowed)


def twins_of(values: torch.Tensor, copies: tuple[torch.Tensor, torch.Tensor], rows: tuple[Row, ...]) -> Twins | None:
    """None once the overflow has left no trace."""
    if torch.equal(*copies) and copies[0].abs().max() < LARGE and values.isfinite().all():
        return None
    return Twins(*copies, _layout(values), rows)

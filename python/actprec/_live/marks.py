"""Masks and exact infinities: huge values that a model means to have, which are no overflow.

They are known by their cause, and not by their value, since a score that overflows can be -inf too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .tensors import Extent

# A mask stays one when scores are added to it, so anything beyond these still counts.
WIDE_MASK, FP16_MASK = 2.0**100, torch.finfo(torch.float16).max / 2
WIDE_LIMITS = {torch.finfo(dtype).max for dtype in (torch.bfloat16, torch.float32, torch.float64)}
# How much of a lowest value is left once it has been rounded to bf16, or has had a score added.
NEARLY = 0.99
# These give an infinity only at a pole.
NEVER_OVERFLOW = frozenset("log log2 log10 log1p rsqrt atanh erfinv logit xlogy special_xlog1py special_ndtri".split())
# These give one where that argument is zero.
POLE_AT_ZERO = {"div": 1, "reciprocal": 0, "pow": 0}
# Besides the pointwise operations, these line an operand up with their result.
ALIGNED = frozenset("addmm baddbmm _log_softmax".split())


class Marks(NamedTuple):
    """A tensor's elements from `size` on, with these signs, are meant."""

    size: float
    negative: bool
    positive: bool

    def where(self, values: torch.Tensor) -> torch.Tensor:
        if self.negative and self.positive:
            return values.abs() >= self.size
        return values <= -self.size if self.negative else values >= self.size


def _marks_of_number(number: object) -> Marks | None:
    if not isinstance(number, float):
        return None
    if math.isinf(number) or abs(number) in WIDE_LIMITS:
        return Marks(math.inf if math.isinf(number) else WIDE_MASK, number < 0, number > 0)
    return Marks(FP16_MASK, True, False) if number == -2 * FP16_MASK else None


def marks_of_given(values: torch.Tensor, extent: Extent) -> Marks | None:
    """A tensor from outside is a mask if it holds the lowest value or -inf, and no NaN or +inf."""
    marks = _marks_of_number(extent.lowest)
    return marks if marks and marks.negative and values.max() < math.inf else None


def _at_poles(name: str, arguments: Sequence[Any], result: torch.Tensor) -> torch.Tensor | None:
    if name.rstrip("_") in NEVER_OVERFLOW:
        return result.isinf()
    # An operation in place has overwritten its first argument.
    position = 1 if name == "div_" else POLE_AT_ZERO.get(name)
    return None if position is None else result.isinf() & (arguments[position] == 0)


def find_marks(
    name: str,
    aligned: bool,
    arguments: Sequence[Any],
    marked: Sequence[tuple[torch.Tensor, Marks]],
    result: torch.Tensor,
) -> tuple[torch.Tensor, Marks] | None:
    """Which elements of an operation's result are meant. `marked` holds the operands that have such elements."""
    causes = []
    for number in arguments:
        if marks := _marks_of_number(number):
            causes.append((marks._replace(size=abs(number) * NEARLY).where(result), marks.size))
    for operand, marks in marked:
        if (aligned or name in ALIGNED) and operand.data_ptr() != result.data_ptr() and _broadcasts(operand, result):
            causes.append((marks.where(operand) & (result.abs() >= marks.size), marks.size))
        else:
            causes.append((marks.where(result), marks.size))
    poles = _at_poles(name, arguments, result)
    if poles is not None:
        causes.append((poles, math.inf))
    causes = [(elements, size) for elements, size in causes if elements.any()]
    if not causes:
        return None
    meant = torch.stack([elements for elements, _ in causes]).any(0)
    signs = bool((meant & (result < 0)).any()), bool((meant & (result > 0)).any())
    return meant, Marks(min(size for _, size in causes), *signs)


def _broadcasts(operand: torch.Tensor, result: torch.Tensor) -> bool:
    lengths = zip(reversed(operand.shape), reversed(result.shape))
    return bool(operand.dim() <= result.dim() and all(own in (1, other) for own, other in lengths))

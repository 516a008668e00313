"""Masks and exact infinities: huge values that a model means to have, which are no overflow.

They are known by their cause, and not by their value, since a score that overflows can be -inf too. Nothing here reads
a tensor on the host.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .tensors import broadcasts

# A mask stays one when scores are added to it, so anything beyond these still counts.
WIDE_MASK, FP16_MASK = 2.0**100, torch.finfo(torch.float16).max / 2
WIDE_LIMITS = {torch.finfo(dtype).max for dtype in (torch.bfloat16, torch.float32, torch.float64)}
# How much of a lowest value is left once it has been rounded to bf16, or has had a score added.
NEARLY = 0.99
# These give an infinity only at a pole.
NEVER_OVERFLOW = frozenset("log log2 log10 log1p rsqrt atanh erfinv logit xlogy special_xlog1py special_ndtri".split())
# These give one where that argument is zero.
POLE_AT_ZERO = {"div": 1, "reciprocal": 0, "pow": 0}
# Besides the pointwise operations, these line their first argument up with their result.
ALIGNED = frozenset("addmm baddbmm _log_softmax".split())


class Marks(NamedTuple):
    """A tensor's negative and positive elements from these sizes on are meant. A NaN stands for none."""

    negative: torch.Tensor
    positive: torch.Tensor

    def where(self, values: torch.Tensor) -> torch.Tensor:
        return (values <= -self.negative.to(values.device)) | (values >= self.positive.to(values.device))

    def size(self, device: torch.device) -> torch.Tensor:
        return self.negative.fmin(self.positive).to(device)


def joined(first: Marks | None, second: Marks | None) -> Marks | None:
    return Marks(*map(torch.fmin, first, second)) if first and second else first or second


def _scalar(number: float, beside: torch.Tensor) -> torch.Tensor:
    return beside.new_full((), number, dtype=torch.float32)


def _size_of_mask(number: object) -> float | None:
    if not isinstance(number, float):
        return None
    if math.isinf(number) or abs(number) in WIDE_LIMITS:
        return math.inf if math.isinf(number) else WIDE_MASK
    return FP16_MASK if number == -2 * FP16_MASK else None


def marks_of_given(values: torch.Tensor, lowest: float, highest: float) -> Marks | None:
    """A tensor from outside is a mask if it holds the lowest value or -inf, and no NaN or +inf."""
    size = _size_of_mask(lowest)
    is_mask = lowest < 0 and highest < math.inf
    return Marks(_scalar(size, values), _scalar(math.nan, values)) if size and is_mask else None


def has_poles(name: str) -> bool:
    return name in NEVER_OVERFLOW or name in POLE_AT_ZERO


def find_marks(
    name: str,
    arguments: Sequence[Any],
    marked: Sequence[tuple[torch.Tensor | None, Marks]],
    result: torch.Tensor,
    highest: float,
) -> tuple[torch.Tensor, Marks] | None:
    """Which elements of an operation's result are meant; None if there can be none.

    `marked` holds the marks of the operands, each with its values if those line up with the result.
    """
    causes, only_negative = [], highest < FP16_MASK  # as with every mask of attention
    for number in arguments:
        if size := _size_of_mask(number):
            causes.append(
                (result <= number * NEARLY if number < 0 else result >= number * NEARLY, _scalar(size, result))
            )
    for operand, marks in marked:
        least = marks.size(result.device)
        if operand is not None and broadcasts(operand, result):
            is_huge = result <= -least if only_negative else result.abs() >= least
            causes.append((marks.where(operand) & is_huge, least))
        else:
            causes.append((marks.where(result), least))
    if has_poles(name):
        poles = result.isinf() if name in NEVER_OVERFLOW else result.isinf() & (arguments[POLE_AT_ZERO[name]] == 0)
        causes.append((poles, _scalar(math.inf, result)))
    if not causes:
        return None
    meant = functools.reduce(torch.logical_or, (elements for elements, _ in causes))
    least = functools.reduce(torch.fmin, (size.where(elements.any(), math.nan) for elements, size in causes))
    if only_negative:
        return meant, Marks(least, _scalar(math.nan, result))
    return meant, Marks(*(least.where((meant & side).any(), math.nan) for side in (result < 0, result > 0)))

"""How far a tensor's values reach. Every measurement takes two rounds of the backlog, which keeps all tasks in step."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import torch

from .backlog import Rounds, Task

# Anything smaller fits fp16 twice over, and so needs no closer look.
LARGE = 2.0**15
# fp16 rounds to infinity from here on.
FP16_OVERFLOW = 65520.0


class Measured(NamedTuple):
    values: torch.Tensor
    """With zeros in place of the elements that are meant to be huge."""
    masked: int
    """How many those are."""
    amax: float
    """Of the finite elements."""
    reach: float
    """The same, but infinite if there is an infinity or a NaN."""
    lowest: float

    @property
    def finite(self) -> bool:
        return self.reach < math.inf

    @property
    def elements(self) -> int:
        return int(self.values.numel()) - self.masked


def measure(
    values: torch.Tensor, find_meant: Callable[[torch.Tensor, float, float], torch.Tensor | None] | None = None
) -> Rounds[Measured]:
    """`find_meant` is given the values, the lowest and the highest, and may pick elements to leave out."""
    values = values.float() if values.itemsize == 1 else values  # PyTorch cannot compare FP8
    lowest, highest = yield _extremes(values)
    meant = find_meant(values, lowest, highest) if find_meant else None
    if meant is None and _are_finite(lowest, highest):
        yield ()
        amax = max(abs(lowest), abs(highest))
        return Measured(values, 0, amax, amax, lowest)
    values, counts = (values, []) if meant is None else (values.masked_fill(meant, 0), [meant.count_nonzero()])
    extremes = _extremes(values)
    finite_extremes = extremes if _are_finite(lowest, highest) else _extremes(values.nan_to_num(0, 0, 0))
    lowest, highest, least, most, *masked = yield (*extremes, *finite_extremes, *counts)
    amax = max(abs(least), abs(most))
    return Measured(values, sum(masked), amax, amax if _are_finite(lowest, highest) else math.inf, lowest)


def after_measuring() -> Task:
    """It lets a task that measures nothing keep its turn."""
    yield ()
    yield ()


def is_large(lowest: float, highest: float) -> bool:
    return not -LARGE < lowest <= highest < LARGE


def _are_finite(lowest: float, highest: float) -> bool:
    return -math.inf < lowest <= highest < math.inf


def _extremes(values: torch.Tensor) -> tuple[torch.Tensor, ...]:
    if not values.is_contiguous():  # PyTorch would copy a transposed weight
        values = values.permute(sorted(range(values.dim()), key=values.stride, reverse=True))
    return tuple(torch.aminmax(values))

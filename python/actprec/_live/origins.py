"""What is known of each tensor during one forward pass, and how an operation passes that on to its result."""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Sequence
from typing import Any

import torch

from .marks import Marks, marks_of_given
from .rows import Row
from .tensors import LARGE, Extent, comparable, extent_of
from .twins import Twins

SAMPLE_SIZE, SAMPLES_KEPT = 1024, 6
REDUCTIONS = frozenset({"mean", "sum"})
BETWEEN_SQUARE_AND_ROOT = frozenset("add mul div clamp clamp_min maximum _to_copy".split()) | REDUCTIONS
MOVES = frozenset("_to_copy clone native_dropout index".split())


@dataclasses.dataclass
class Origin:
    reach: float = 0.0
    """Its largest magnitude, masks apart; infinite if it holds an infinity or a NaN."""
    marks: Marks | None = None
    weight: str | None = None
    """The name of the parameter that it is, or is a cast of."""
    reported: bool = True
    """Some row holds its values."""
    blank: bool = False
    """It was allocated without being filled."""
    twins: Twins | None = None
    squares: tuple[Row, ...] = ()
    """The rows from a square up to here, if it may yet turn out to be a norm's."""
    summed: bool = False
    quadratic: bool = False
    samples: tuple[torch.Tensor, ...] = ()
    """Of the values that it was computed from, pointwise."""


class Origins:
    """They belong to storages, so that a view has its base's, and they go when the memory does."""

    def __init__(self) -> None:
        self._known: weakref.WeakKeyDictionary[Any, Origin] = weakref.WeakKeyDictionary()

    def find(self, values: torch.Tensor) -> Origin | None:
        return self._known.get(values.untyped_storage())

    def set(self, values: torch.Tensor, origin: Origin) -> None:
        self._known[values.untyped_storage()] = origin

    def of_given(self, values: torch.Tensor, whole: torch.Tensor | None = None, weight: str | None = None) -> Origin:
        """For a tensor that no operation here made. `whole` is the one that it is a view of."""
        measured = comparable(values if whole is None else whole)
        extent = extent_of(measured)
        marks = marks_of_given(measured, extent) if extent.reach >= LARGE and weight is None else None
        origin = Origin(without(marks, measured, extent)[1].reach, marks, weight, reported=False)
        self.set(values, origin)
        return origin


def without(marks: Marks | None, values: torch.Tensor, extent: Extent) -> tuple[torch.Tensor, Extent]:
    if marks is None or extent.reach < LARGE:
        return values, extent
    values = values[~marks.where(values)]
    return values, extent_of(values)


def follow_norm(name: str, arguments: Sequence[Any], operands: Sequence[Origin], row: Row, result: Origin) -> None:
    """A norm's square is one that is summed, and then has its root taken."""
    name, exponent = name.rstrip("_"), arguments[1] if len(arguments) > 1 else None
    exponent = exponent if name == "pow" and isinstance(exponent, (int, float)) else None
    chained = next((operand for operand in operands if operand.squares), None)
    if exponent == 2 or (name == "mul" and len(operands) == 2 and operands[0] is operands[1]):
        result.squares = (row,)
    elif name in ("var", "var_mean"):
        result.squares, result.summed = (row,), True
    elif chained and name in BETWEEN_SQUARE_AND_ROOT:
        result.squares, result.summed = (*chained.squares, row), chained.summed or name in REDUCTIONS
    elif chained and chained.summed and (name in ("sqrt", "rsqrt") or exponent in (0.5, -0.5)):
        for square in chained.squares:
            square.norm_square = True


def sample_of(values: torch.Tensor) -> torch.Tensor:
    stride = values.numel() // SAMPLE_SIZE | 1  # odd, so as not to stay in one channel
    return values.reshape(-1)[::stride].to(torch.float32, copy=True)


def is_squared_relu(values: torch.Tensor, samples: Sequence[torch.Tensor]) -> bool:
    """By value, so that it does not matter how it is written."""
    result, tolerance = sample_of(values), 4 * torch.finfo(values.dtype).eps
    for source in samples:
        if source.shape == result.shape and source.min() < 0 < source.max():
            square = source.relu().square().to(values.dtype).float()
            # A step function is its own square on whole numbers and signs alone.
            if torch.allclose(result, square, tolerance, 0) and not torch.equal(square, source.relu()):
                return True
    return False

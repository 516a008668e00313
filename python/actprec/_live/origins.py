"""What is known of each tensor during one forward pass, and where it came from."""

from __future__ import annotations

import dataclasses
import math
import weakref
from typing import Any

import torch

from .backlog import Backlog, Task
from .calls import plain_name
from .extents import LARGE, Measured, measure
from .marks import Marks, marks_of_given
from .rows import Row
from .tensors import Layout, changes_to, elements_of, floats_in, layout_of
from .twins import Twins


@dataclasses.dataclass
class Origin:
    """The fields from `marks` on depend on values, so only a task of the backlog may use them."""

    weight: str | None = None
    """The name of the parameter that it is, or is a cast of."""
    blank: bool = False
    """It was allocated without being filled."""
    samples: tuple[torch.Tensor, ...] = ()
    """Of the values that it was computed from, pointwise."""
    copy: tuple[Layout, weakref.ref[torch.Tensor]] | None = None
    """A layout, and the values in it for as long as the backlog holds them."""
    marks: Marks | None = None
    reach: float = 0.0
    """Its largest magnitude, masks apart; infinite if it holds an infinity or a NaN."""
    reported: bool = True
    """Some row holds its values."""
    large_given: Measured | None = None
    """Its values, if they came from outside and need a row."""
    twins: Twins | None = None
    squares: tuple[Row, ...] = ()
    """The rows from a square up to here, if it may yet turn out to be a norm's."""
    summed: bool = False
    quadratic: bool = False


def _memory_of(values: torch.Tensor) -> tuple[Any, ...]:
    """The same for a tensor, its transposes and its other shapes."""
    axes = sorted((stride, size) for stride, size in zip(values.stride(), values.shape) if stride and size > 1)
    span = 1 + sum(stride * (size - 1) for stride, size in axes)
    is_dense = span == math.prod(size for _, size in axes)
    return values.dtype, values.storage_offset(), span if is_dense else tuple(axes)


class Origins:
    """They belong to storages, so that a view has its base's, and they go when the memory does.

    Only the part of a storage from outside that is used gets measured. The rest may be a cache that is still unfilled,
    or other weights.
    """

    def __init__(self, root: torch.nn.Module, backlog: Backlog) -> None:
        self._root, self._backlog = root, backlog
        self._made: weakref.WeakKeyDictionary[Any, Origin] = weakref.WeakKeyDictionary()
        self._given: weakref.WeakKeyDictionary[Any, dict[Any, Origin]] = weakref.WeakKeyDictionary()
        self._weights: weakref.WeakKeyDictionary[Any, list[tuple[int, str]]] = weakref.WeakKeyDictionary()
        self._step = 0

    def begin_pass(self, step: int) -> None:
        """Weights are measured once in a step, unless they change."""
        self._weights.clear()
        for name, parameter in self._root.named_parameters():
            for values in map(elements_of, floats_in(parameter)):
                if values is not None:
                    start = int(values.storage_offset())
                    self._weights.setdefault(values.untyped_storage(), []).append((start, plain_name(name)))
        self._made.clear()
        for storage in [storage for storage in self._given if step != self._step or storage not in self._weights]:
            del self._given[storage]
        self._step = step

    def end_pass(self) -> None:
        self._made.clear()

    def made(self, values: torch.Tensor) -> Origin | None:
        return self._made.get(values.untyped_storage())

    def set(self, values: torch.Tensor, origin: Origin) -> None:
        self._made[values.untyped_storage()] = origin

    def set_part(self, values: torch.Tensor, origin: Origin) -> Origin | None:
        """Returns the origin of the rest. Memory from outside stays so, and is measured again when it is used."""
        rest = self.made(values)
        if rest:
            origin.blank = rest.blank
            self.set(values, origin)
        else:
            self._given.pop(values.untyped_storage(), None)
        return rest

    def of(self, tensor: torch.Tensor, values: torch.Tensor) -> Origin:
        storage = values.untyped_storage()
        if origin := self._made.get(storage):
            return origin
        parts, part = self._given.setdefault(storage, {}), (_memory_of(values), changes_to(tensor))
        if part not in parts:
            parts[part] = origin = Origin(self._weight_name(tensor, values), reported=False)
            self._backlog.add(_measure_given(self.keep(values, origin), origin))
        return parts[part]

    def keep(self, values: torch.Tensor, origin: Origin, overwritten: bool = False) -> torch.Tensor:
        """As the backlog does it, but with one copy for a result and its uses."""
        kept = origin.copy[1]() if origin.copy and origin.copy[0] == layout_of(values) else None
        if kept is None:
            kept = self._backlog.keep(values, overwritten)
            origin.copy = (layout_of(values), weakref.ref(kept)) if kept is not values else None
        return kept

    def _weight_name(self, tensor: torch.Tensor, values: torch.Tensor) -> str | None:
        """It is empty for a weight that FSDP has gathered only now."""
        earlier = [w for w in self._weights.get(values.untyped_storage(), ()) if w[0] <= values.storage_offset()]
        is_parameter = isinstance(tensor if tensor._base is None else tensor._base, torch.nn.Parameter)
        return max(earlier)[1] if earlier else "" if is_parameter else None


def _measure_given(values: torch.Tensor, origin: Origin) -> Task:
    def find_mask(values: torch.Tensor, lowest: float, highest: float) -> torch.Tensor | None:
        origin.marks = marks_of_given(values, lowest, highest) if origin.weight is None else None
        return origin.marks.where(values) if origin.marks else None

    measured = yield from measure(values, find_mask)
    origin.reach = measured.reach
    if measured.reach >= LARGE:  # its row is filed after the operation, which may overwrite it
        origin.large_given = measured._replace(values=measured.values.clone())

"""Finding the tensors in a model's arguments and results, and reading their values."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch

# Anything smaller fits fp16 twice over, and so needs no closer look.
LARGE = 2.0**15
# fp16 rounds to infinity from here on.
FP16_OVERFLOW = 65520.0


class Extent(NamedTuple):
    amax: float
    """Of the finite elements."""
    finite: bool
    lowest: float
    """Of all the elements."""

    @property
    def reach(self) -> float:
        return self.amax if self.finite else math.inf


def extent_of(values: torch.Tensor) -> Extent:
    if not values.numel():
        return Extent(0.0, True, 0.0)
    lowest, highest = torch.stack(torch.aminmax(values)).tolist()
    if math.isfinite(lowest) and math.isfinite(highest):
        return Extent(max(abs(lowest), abs(highest)), True, lowest)
    return Extent(values.nan_to_num(0.0, 0.0, 0.0).abs().max().item(), False, lowest)


def floats_in(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        if value.is_floating_point() and not value.is_meta and value.numel():
            yield value
    elif isinstance(value, (tuple, list)):
        for item in value:
            yield from floats_in(item)
    elif isinstance(value, Mapping):
        yield from floats_in(list(value.values()))
    elif dataclasses.is_dataclass(value):
        yield from floats_in([getattr(value, field.name, None) for field in dataclasses.fields(value)])


def elements_of(tensor: torch.Tensor) -> torch.Tensor | None:
    """As a plain tensor outside autograd; of a distributed one, this process's part. None for other subclasses."""
    tensor = getattr(tensor, "_local_tensor", tensor)
    if tensor.is_nested:
        tensor = tensor.values()
    if torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python):
        return None
    tensor = tensor.detach()
    return tensor if tensor.layout == torch.strided else tensor.to_dense()


def comparable(elements: torch.Tensor) -> torch.Tensor:
    """PyTorch cannot compare FP8."""
    return elements.float() if elements.itemsize == 1 else elements


def changes_to(tensor: torch.Tensor) -> int | None:
    """How often it has been changed in place; inference mode does not count."""
    return None if tensor.is_inference() else tensor._version

"""Finding the tensors in a model's arguments and results, and getting at their elements."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch

Layout = tuple[Any, ...]
SCALARS = int, float, bool, type(None)
PLAIN_TENSORS = torch.Tensor, torch.nn.Parameter


def floats_in(value: object) -> list[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        return [value] if value.is_floating_point() and not value.is_meta and value.numel() else []
    if isinstance(value, (tuple, list)):
        return [tensor for item in value if type(item) not in SCALARS for tensor in floats_in(item)]
    if isinstance(value, Mapping):
        return floats_in(list(value.values()))
    if dataclasses.is_dataclass(value):
        return floats_in([getattr(value, field.name, None) for field in dataclasses.fields(value)])
    return []


def elements_of(tensor: torch.Tensor) -> torch.Tensor | None:
    """As a plain tensor outside autograd; of a distributed one, this process's part. None for other subclasses."""
    if type(tensor) not in PLAIN_TENSORS or tensor.is_nested:
        tensor = getattr(tensor, "_local_tensor", tensor)
        tensor = tensor.values() if tensor.is_nested else tensor
        if torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python):
            return None
    tensor = tensor.detach() if tensor.requires_grad else tensor
    return tensor if tensor.layout == torch.strided else tensor.to_dense()


def layout_of(values: torch.Tensor) -> Layout:
    return values.shape, values.stride(), values.storage_offset(), values.dtype


def broadcasts(operand: torch.Tensor, result: torch.Tensor) -> bool:
    lengths = zip(reversed(operand.shape), reversed(result.shape))
    return bool(operand.dim() <= result.dim() and all(own in (1, other) for own, other in lengths))


def changes_to(tensor: torch.Tensor) -> int | None:
    """How often it has been changed in place; inference mode does not count."""
    return None if tensor.is_inference() else tensor._version

"""Converts a model to 16 bits, with some modules left in fp32.

A trial prints this file from its imports on, for users to paste. So it needs nothing but PyTorch.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Sequence
from typing import Any

import torch


def cast(value: Any, dtype: torch.dtype | None) -> Any:
    if type(value) in (tuple, list):
        return type(value)(cast(item, dtype) for item in value)
    if type(value) is dict:
        return {key: cast(item, dtype) for key, item in value.items()}
    if not torch.is_tensor(value) or not value.is_floating_point() or dtype in (None, value.dtype):
        return value
    return value.to(dtype).masked_fill(value == torch.finfo(value.dtype).min, torch.finfo(dtype).min)  # masks stay


def call(forward: Any, into: Any, out: Any, autocast: Any, /, *args: Any, **kwargs: Any) -> Any:
    forward = torch.autocast(*autocast)(forward) if autocast else forward
    return cast(forward(*cast(args, into), **cast(kwargs, into)), out)


def convert(
    model: Any,
    dtype: torch.dtype,
    kept: Sequence[str],
    cast_in: Sequence[str] = (),
    cast_out: Sequence[str] = (),
    autocast: str | None = None,
) -> Any:
    """`kept` stay in fp32, as do their results unless in `cast_out`. `autocast` is a type of device."""
    wide = {part for name in kept for part in model.get_submodule(name).modules()}
    own = {part: dict([*part.named_parameters("", False), *part.named_buffers("", False)]) for part in wide}
    originals = copy.deepcopy(list(own.values()))  # which also unties them from the weights that are narrowed
    model.to(torch.float32 if autocast else dtype)
    for part, tensors in zip(own, originals):
        for key, tensor in tensors.items():
            setattr(part, key, tensor)
        part.float()
    for name, part in model.named_modules():
        is_layer = bool(part._parameters) and not part._modules and part not in wide
        into = torch.float32 if name in kept else dtype if not autocast and (is_layer or name in cast_in) else None
        mode = (autocast, dtype, name not in kept) if autocast and name in (*kept, "") else None
        if into or mode:
            wrapped = functools.partial(call, part.forward, into, dtype if name in cast_out else None, mode)
            part.forward = functools.update_wrapper(wrapped, part.forward)
    return model

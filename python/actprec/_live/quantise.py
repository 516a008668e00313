"""Rounds the inputs and weights of a model's linear layers to a format of 8 bits or fewer, and leaves them in fp32.

A trial prints this file from its imports on, for users to paste. So it needs nothing but PyTorch.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch


class Rounder:
    """Rounds to nearest under a scaling recipe, and saturates."""

    def __init__(self, precision: int, min_normal: float, largest: float, scaling: str) -> None:
        self.precision, self.min_normal, self.largest = precision, min_normal, largest
        self.recipe, *self.settings = scaling.split(":")
        self.history: list[float] = []
        self.saturated = False

    def multiplier(self, blocks: torch.Tensor) -> torch.Tensor:
        amax = blocks.abs().amax(-1, keepdim=True)
        if self.recipe in ("none", "static"):
            return torch.full_like(amax, float(self.settings[0]) if self.settings else 1.0)
        if self.recipe == "mx":
            return torch.exp2((math.frexp(self.largest)[1] - amax.frexp().exponent).clamp(-127, 127).float())
        if self.recipe == "delayed":
            self.history.append(amax.item())
            amax = torch.full_like(amax, max(self.history[-1025:-1], default=0))
        scale = torch.where(amax > 0, torch.full_like(amax, self.largest) / amax, 1).nan_to_num(1.0)
        return torch.exp2(scale.frexp().exponent - 1.0) if "pow2" in self.settings else scale

    def round(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.detach().float().reshape(-1, x.shape[-1] if self.recipe in ("row", "block", "mx") else x.numel())
        width = int(self.settings[0]) if self.recipe == "block" else 32 if self.recipe == "mx" else rows.shape[-1]
        blocks = torch.nn.functional.pad(rows, (0, -rows.shape[-1] % width)).unflatten(-1, (-1, width))
        scale = self.multiplier(blocks)
        spacing = torch.exp2(
            ((blocks * scale).abs().clamp(min=self.min_normal).frexp().exponent - self.precision).float()
        )
        stored = (blocks * scale / spacing).round() * spacing
        self.saturated |= self.recipe != "mx" and bool(stored.abs().max() > self.largest)  # mx clips by design
        rounded = (stored.clamp(-self.largest, self.largest) / scale).flatten(-2)[:, : rows.shape[-1]]
        return rounded.reshape(x.shape).to(x.dtype) + (x - x.detach())  # the gradient passes straight through

    def __call__(self, layer: Any, args: Any, kwargs: Any) -> Any:
        if args:
            return (self.round(args[0]), *args[1:]) if args[0].numel() else args, kwargs
        return args, {key: self.round(value) for key, value in kwargs.items()}


def is_linear(layer: Any) -> bool:
    return isinstance(layer, torch.nn.Linear) or type(layer).__name__ == "Conv1D"


def quantise(model: Any, number_format: tuple[int, float, float], scaling: str, kept: Sequence[str]) -> Any:
    for name, layer in model.named_modules():
        if is_linear(layer) and name not in kept:
            # Weights do not change, so their history is their present. Conv1D holds them transposed.
            rounder, weight = Rounder(*number_format, scaling.replace("delayed", "tensor")), layer.weight.detach()
            weight = rounder.round(weight) if isinstance(layer, torch.nn.Linear) else rounder.round(weight.T).T
            layer.weight, layer.rounders = torch.nn.Parameter(weight), (rounder, Rounder(*number_format, scaling))
            layer.register_forward_pre_hook(layer.rounders[1], with_kwargs=True)
    return model

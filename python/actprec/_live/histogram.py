"""Counts of a tensor's 16-bit patterns, taken on its own device. They add up over steps, and never grow.

fp16 and bf16 are counted as they are. Anything else is counted by the upper half of its float32, rounded to odd: the
last bit is set if any below it was, so that no element crosses a value at which a narrower format's rounding changes.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from .tensors import FP16_OVERFLOW

PATTERNS = 1 << 16
NATIVE = {torch.float16: "fp16", torch.bfloat16: "bf16"}
WIDE = "fp32"
# The one edge that needs more bits: the elements from fp16's overflow up to this are counted as this.
FP16_LIMIT = 65536.0
# On the CPU, a block's temporaries stay in the cache.
CPU_BLOCK, DEVICE_BLOCK = 1 << 17, 1 << 25


def wide_patterns(floats: torch.Tensor, amax: float) -> torch.Tensor:
    if amax >= FP16_OVERFLOW:
        size = floats.abs()
        floats = torch.where((size >= FP16_OVERFLOW) & (size < FP16_LIMIT), floats.sign() * FP16_LIMIT, floats)
    bits = floats.view(torch.int32)
    # Adding 0xFFFF to the lower half carries into the upper one exactly when the lower half is not zero.
    return (bits & 0xFFFF).add_(0xFFFF).bitwise_or_(bits).bitwise_right_shift_(16).bitwise_and_(0xFFFF)


class Histogram:
    def __init__(self) -> None:
        self._kind: str | None = None
        self._counts: torch.Tensor | None = None
        self._amax = 0.0

    def add(self, elements: torch.Tensor, amax: float, multiplier: float | None = None) -> None:
        """`amax` is their largest finite magnitude. With a multiplier, the products in fp32 are counted."""
        kind = NATIVE.get(elements.dtype, WIDE) if multiplier is None else WIDE
        if multiplier is not None:
            amax = float(np.float32(amax) * np.float32(multiplier))
        self._amax = max(self._amax, amax)
        # Counts that were made under inference mode could not be added to outside it.
        with torch.inference_mode(False):
            counts = self._counts_for(kind, elements.device)
            for block in elements.reshape(-1).split(CPU_BLOCK if elements.is_cpu else DEVICE_BLOCK):
                if self._kind == WIDE:
                    patterns = wide_patterns(block.float() if multiplier is None else block.float() * multiplier, amax)
                else:
                    patterns = block.view(torch.int16).int() & 0xFFFF
                counts.index_add_(0, patterns, counts.new_ones(1).expand(len(patterns)))

    def _counts_for(self, kind: str, device: torch.device) -> torch.Tensor:
        if self._counts is None:
            # NumPy's zeros take no memory until they are written, and most patterns never occur.
            self._counts, self._kind = torch.from_numpy(np.zeros(PATTERNS, np.int64)), kind
        # A row that meets several types counts them all as fp32. bf16's patterns are upper halves already.
        if self._kind == "fp16" and kind != "fp16":
            values = torch.arange(PATTERNS, device="cpu").to(torch.int16).view(torch.float16).float()
            counts = self._counts.cpu()
            self._counts = torch.zeros_like(counts).index_add_(0, wide_patterns(values, 0), counts)
        if self._kind != kind:
            self._kind = WIDE
        self._counts = self._counts.to(device)
        return self._counts

    def describe(self) -> dict[str, Any]:
        """As the file that `actprec tensor` reads has it."""
        counts = np.zeros(0, np.int64) if self._counts is None else self._counts.cpu().numpy()
        (patterns,) = counts.nonzero()
        return {
            "format": self._kind or WIDE,
            "amax": self._amax,
            "patterns": patterns.tolist(),
            "counts": counts[patterns].tolist(),
        }

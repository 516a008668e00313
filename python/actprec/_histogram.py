"""Counts of a tensor's 16-bit patterns, taken on its own device. They add up over steps, and never grow.

fp16 and bf16 are counted as they are. Anything else is counted by the upper half of its float32, rounded to odd: the
last bit is set if any below it was, so that no element crosses a value at which a narrower format's rounding changes.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

PATTERNS = 1 << 16
NATIVE = {torch.float16: "fp16", torch.bfloat16: "bf16"}
WIDE = "fp32"
# The one edge that needs more bits: fp16 overflows from 65520 on, so those elements are counted as 65536.
FP16_OVERFLOW, FP16_LIMIT = 65520.0, 65536.0
# On the CPU, a block's temporaries stay in the cache. Elsewhere, each block makes the host wait.
CPU_BLOCK, DEVICE_BLOCK = 1 << 17, 1 << 25


def _largest_finite(block: torch.Tensor) -> tuple[float, bool]:
    """The magnitude, and whether every element is finite."""
    lowest, highest = torch.stack(torch.aminmax(block)).tolist()
    if math.isfinite(lowest) and math.isfinite(highest):
        return max(abs(lowest), abs(highest)), True
    return block.nan_to_num(0.0, 0.0, 0.0).abs().max().item(), False


def _wide_patterns(block: torch.Tensor, amax: float) -> torch.Tensor:
    if amax >= FP16_OVERFLOW:
        size = block.abs()
        block = torch.where((size >= FP16_OVERFLOW) & (size < FP16_LIMIT), block.sign() * FP16_LIMIT, block)
    bits = block.view(torch.int32)
    # Adding 0xFFFF to the lower half carries into the upper one exactly when the lower half is not zero.
    return (bits & 0xFFFF).add_(0xFFFF).bitwise_or_(bits).bitwise_right_shift_(16).bitwise_and_(0xFFFF)


class Histogram:
    def __init__(self, dtype: torch.dtype) -> None:
        self._kind = NATIVE.get(dtype, WIDE)
        # NumPy's zeros take no memory until they are written, and most patterns never occur.
        self._counts = torch.from_numpy(np.zeros(PATTERNS, np.int64))
        self._amax = 0.0
        # The steps that brought a larger magnitude than all before. The first step to overflow is one of them.
        self._records: dict[int, float] = {}
        self._record = -1.0

    def add(self, tensor: torch.Tensor, step: int) -> None:
        if self._kind not in (WIDE, NATIVE.get(tensor.dtype)):
            self._widen()
        self._counts = self._counts.to(tensor.device)
        for block in tensor.reshape(-1).split(CPU_BLOCK if tensor.is_cpu else DEVICE_BLOCK):
            values = block.float() if self._kind == WIDE else block
            amax, finite = _largest_finite(values)
            patterns = _wide_patterns(values, amax) if self._kind == WIDE else values.view(torch.int16).int() & 0xFFFF
            self._counts.index_add_(0, patterns, self._counts.new_ones(1).expand(len(patterns)))
            self._amax = max(self._amax, amax)
            if (amax if finite else math.inf) > self._record:
                self._record = self._records[step] = amax if finite else math.inf

    def _widen(self) -> None:
        """For a module that gives several types. bf16's patterns are upper halves already."""
        if self._kind == "fp16":
            values = torch.arange(PATTERNS, device="cpu").to(torch.int16).view(torch.float16).float()
            counts = self._counts.cpu()
            self._counts = torch.zeros_like(counts).index_add_(0, _wide_patterns(values, 0), counts)
        self._kind = WIDE

    def describe(self, name: str, with_steps: bool) -> dict[str, Any]:
        """A line of the file that `actprec tensor` reads."""
        counts = self._counts.cpu()
        patterns = counts.nonzero().flatten()
        line = {"name": name, "format": self._kind, "amax": self._amax}
        line |= {"patterns": patterns.tolist(), "counts": counts[patterns].tolist()}
        if with_steps:
            line["steps"] = [[step, amax if amax < math.inf else "inf"] for step, amax in self._records.items()]
        return line

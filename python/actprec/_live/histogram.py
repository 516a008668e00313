"""Counts of a tensor's 16-bit patterns, taken on its own device. They add up over steps, in a bounded space.

fp16 and bf16 are counted as they are. Anything else is counted by the upper half of its float32, rounded to odd: the
last bit is set if any below it was, so that no element crosses a value at which a narrower format's rounding changes.
"""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from . import backlog
from .extents import FP16_OVERFLOW

PATTERNS = 1 << 16
NATIVE = {torch.float16: "fp16", torch.bfloat16: "bf16"}
WIDE = "fp32"
# The one edge that needs more bits: the elements from fp16's overflow up to this are counted as this.
FP16_LIMIT = 65536.0
# On the CPU, a block's temporaries stay in the cache.
CPU_BLOCK, DEVICE_BLOCK = 1 << 19, 1 << 25
MOST_UNMERGED = 3


def wide_patterns(floats: torch.Tensor, amax: float) -> torch.Tensor:
    if amax >= FP16_OVERFLOW:
        size = floats.abs()
        floats = torch.where((size >= FP16_OVERFLOW) & (size < FP16_LIMIT), floats.sign() * FP16_LIMIT, floats)
    on_host = not backlog.is_remote(floats)  # where NumPy's loops are faster
    # `numpy()` would forbid resizing the user's tensor from then on.
    words = np.from_dlpack(floats).view(np.uint32) if on_host else floats.view(torch.int32)
    patterns = words & 0xFFFF
    patterns += 0xFFFF  # this carries into the upper half exactly when the lower half is not zero
    patterns |= words
    patterns >>= 16
    return torch.from_numpy(patterns.view(np.int32)) if on_host else patterns & 0xFFFF


def _patterns_in_blocks(elements: torch.Tensor, amax: float, multiplier: float | None) -> Iterator[torch.Tensor]:
    flat, size = elements.reshape(-1), DEVICE_BLOCK if backlog.is_remote(elements) else CPU_BLOCK
    for block in flat.split(size) if flat.numel() > size else [flat]:
        if multiplier is not None:
            yield wide_patterns(block.float() * multiplier, amax)
        elif block.dtype in NATIVE:
            yield block.view(torch.int16).int().bitwise_and_(0xFFFF)
        else:
            yield wide_patterns(block.float(), amax)


class _Counted(NamedTuple):
    """Most patterns never occur, and only those that do are listed."""

    patterns: NDArray[np.uint16]
    counts: NDArray[np.int64]


def _listed(counts: NDArray[np.int64]) -> _Counted:
    patterns = (counts != 0).nonzero()[0]
    return _Counted(patterns.astype(np.uint16), counts[patterns])


_recent: collections.deque[tuple[NDArray[np.int32], _Counted]] = collections.deque(maxlen=2)


def _counted(block: torch.Tensor) -> _Counted:
    """One tensor is often the output of several modules in turn, and then the input of the next."""
    patterns = block.numpy()
    for earlier, counted in tuple(_recent):
        if len(earlier) == len(patterns) and earlier[-1] == patterns[-1] and (earlier == patterns).all():
            return counted
    counted = _listed(block.bincount().numpy())
    _recent.append((patterns, counted))
    return counted


class _HostCounts:
    def __init__(self) -> None:
        self._blocks: list[_Counted] = []
        self._gaps = 0

    def add(self, blocks: Iterator[torch.Tensor], gaps: int | torch.Tensor) -> None:
        self._blocks.extend(map(_counted, blocks))
        self._gaps += int(gaps)
        if len(self._blocks) > MOST_UNMERGED:
            self._blocks, self._gaps = [_listed(self.read())], 0

    def read(self) -> NDArray[np.int64]:
        total = np.zeros(PATTERNS, np.int64)
        for patterns, counts in self._blocks:
            total[patterns] += counts
        total[0] -= self._gaps
        return total


class _DeviceCounts:
    """On a GPU, `bincount` and `nonzero` would make the host wait."""

    def __init__(self, device: torch.device) -> None:
        with torch.inference_mode(False):  # or they could not be added to outside it
            self._counts = torch.zeros(PATTERNS, dtype=torch.int64, device=device)

    def add(self, blocks: Iterator[torch.Tensor], gaps: int | torch.Tensor) -> None:
        for block in blocks:
            self._counts.index_add_(0, block, self._counts.new_ones(1).expand_as(block))
        self._counts[:1].sub_(gaps)

    def read(self) -> NDArray[np.int64]:
        return np.asarray(self._counts.cpu())


class Histogram:
    def __init__(self) -> None:
        self._parts: dict[tuple[str, torch.device], _HostCounts | _DeviceCounts] = {}
        self._amax = 0.0

    def add(
        self, elements: torch.Tensor, amax: float, gaps: int | torch.Tensor, multiplier: float | None = None
    ) -> None:
        """`amax` is their largest finite magnitude, and `gaps` of their zeros stand for elements that are left out.

        With a multiplier, the products in fp32 are counted.
        """
        part = NATIVE.get(elements.dtype, WIDE) if multiplier is None else WIDE, elements.device
        if multiplier is not None:
            amax = float(np.float32(amax) * np.float32(multiplier))
        self._amax = max(self._amax, amax)
        if part not in self._parts:
            self._parts[part] = _DeviceCounts(elements.device) if backlog.is_remote(elements) else _HostCounts()
        self._parts[part].add(_patterns_in_blocks(elements, amax, multiplier), gaps)

    def describe(self) -> dict[str, Any]:
        """As the file that `actprec tensor` reads has it. A row that has met several types counts them all as fp32."""
        kinds = {kind for kind, _ in self._parts}
        common = kinds.pop() if len(kinds) == 1 else WIDE
        counts = np.zeros(PATTERNS if self._parts else 0, np.int64)
        for (kind, _), part in self._parts.items():
            if kind == "fp16" != common:  # bf16's patterns are upper halves already
                values = np.arange(PATTERNS, dtype=np.uint16).view(np.float16).astype(np.float32)
                np.add.at(counts, np.asarray(wide_patterns(torch.from_numpy(values), 0)), part.read())
            else:
                counts += part.read()
        (patterns,) = counts.nonzero()
        return {
            "format": common,
            "amax": self._amax,
            "patterns": patterns.tolist(),
            "counts": counts[patterns].tolist(),
        }

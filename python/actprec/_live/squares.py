"""Knows two squares when it sees them: the one inside a normalisation, and squared ReLU."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from .origins import Origin
from .rows import Row

SAMPLE_SIZE, SAMPLES_KEPT = 1024, 6
REDUCTIONS = frozenset({"mean", "sum"})
BETWEEN_SQUARE_AND_ROOT = frozenset("add mul div clamp clamp_min maximum _to_copy".split()) | REDUCTIONS


def follow_norm(name: str, arguments: Sequence[Any], operands: Sequence[Origin], row: Row, result: Origin) -> None:
    """A norm's square is one that is summed, and then has its root taken."""
    exponent = arguments[1] if name == "pow" and isinstance(arguments[1], (int, float)) else None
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


def is_squared_relu(values: torch.Tensor, samples: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """One answer, or none if no sample can be their source. It goes by value, however the function is written."""
    result = sample_of(values)
    alike = [sample for sample in samples if sample.shape == result.shape and sample.device == result.device]
    if not alike:
        return []
    sources = torch.stack(alike)
    positive = sources.relu()
    squares = positive.square().to(values.dtype).float()
    fits = torch.isclose(result, squares, 4 * torch.finfo(values.dtype).eps, 0)
    # A step function is its own square on whole numbers and signs alone.
    return [(fits.all(1) & (sources < 0).any(1) & (squares != positive).any(1)).any()]

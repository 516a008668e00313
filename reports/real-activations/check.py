"""Checks `actprec tensor` against the same recipes written with PyTorch's own FP8 casts, and its stochastic rounding
against simulation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from page import Row

FORMATS = {"e4m3:sat": torch.float8_e4m3fn, "e5m2:sat": torch.float8_e5m2}
RECIPES = ["none", "static:0.37", "tensor", "row:pow2", "tile:32", "block:128", "mx", "mx:ceil"]
COUNTS = ["amax", "true_zero", "saturated", "lost"]
DRAWS = 100

Function = Callable[[torch.Tensor], torch.Tensor]


def in_fp32(function: Function) -> Function:
    return lambda x: function(x.double()).float()


# GELU's 1 + tanh(z) is written as 2 sigmoid(2z), which does not cancel.
FUNCTIONS: dict[str, Function] = {
    "relu": torch.relu,
    "sqrelu": in_fp32(lambda x: torch.relu(x).square()),
    "sqrelu grad": lambda x: 2 * torch.relu(x),
    "swiglu": in_fp32(lambda x: x * torch.sigmoid(x)),
    "swiglu grad": in_fp32(lambda x: torch.sigmoid(x) * (1 + x * torch.sigmoid(-x))),
    "gelu_tanh": in_fp32(lambda x: x * torch.sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))),
}


@dataclass
class Agreement:
    rows: int = 0
    worst_gap: float = 0.0  # in an error, a bias or a lost mass
    simulated: int = 0
    worst_deviation: float = 0.0  # of a simulated mean from the expectation, in standard errors


def in_blocks(values: torch.Tensor, recipe: str) -> torch.Tensor:
    """A row for each block. Every length here is a multiple of the block's."""
    columns = values.shape[-1]
    if recipe == "tile:32":
        return values.reshape(-1, 32, columns // 32, 32).transpose(1, 2).reshape(-1, 32 * 32)
    widths = {"row:pow2": columns, "block:16": 16, "block:128": 128, "mx": 32, "mx:ceil": 32}
    return values.reshape(-1, widths.get(recipe, values.numel()))


def scale_for(blocks: torch.Tensor, recipe: str, largest: float) -> torch.Tensor:
    """What the elements are multiplied by, in fp32."""
    amax = blocks.abs().amax(dim=1, keepdim=True)
    if recipe == "none" or recipe.startswith("static"):
        return torch.full_like(amax, float(recipe.partition(":")[2] or 1))
    if recipe == "mx":
        exponent = amax.double().log2().floor() - math.floor(math.log2(largest))
    elif recipe == "mx:ceil":
        exponent = (amax * torch.tensor(1 / largest)).double().log2().ceil()
    else:
        # A Python number over a tensor would multiply by the reciprocal, and round twice.
        scale = torch.where(amax == 0, 1.0, torch.tensor(largest) / amax).clamp(max=torch.finfo(torch.float32).max)
        return scale.double().log2().floor().exp2().float() if recipe.endswith("pow2") else scale
    return (-exponent.clamp(-127, 127)).exp2().float()


def errors(blocks: torch.Tensor, stored: torch.Tensor) -> dict[str, float]:
    exact = blocks.double()
    lost, mass = (stored == 0) & (exact != 0), exact.abs().sum()
    return {
        "lost": int(lost.sum()),
        "lost_mass": float(exact[lost].abs().sum() / mass),
        "bias": float((stored.abs() - exact.abs()).sum() / mass),
        "relative_error": float((stored - exact).norm() / exact.norm()),
    }


def cast(values: torch.Tensor, dtype: torch.dtype, recipe: str) -> dict[str, float]:
    largest = torch.finfo(dtype).max
    blocks = in_blocks(values, recipe)
    scale = scale_for(blocks, recipe, largest)
    scaled = blocks * scale
    # Half of a value rounds as the value would if the format went on, so the cast itself decides what overflows.
    beyond = scaled[scaled.abs() > largest].abs()
    return errors(blocks, scaled.clamp(-largest, largest).to(dtype).double() / scale) | {
        "amax": float(values.abs().max()),
        "true_zero": int((values == 0).sum()),
        "saturated": int(((beyond / 2).clamp(max=largest).to(dtype).float() > largest / 2).sum()),
    }


def check_cast(row: Row, values: torch.Tensor, agreement: Agreement) -> None:
    """Raises ValueError if a count or amax differs at all, or another figure by over 1e-6."""
    want = cast(values, FORMATS[row["format"]], row["scaling"])
    gaps = {key: abs(row[key] - value) for key, value in want.items()}
    if any(not gap <= (0 if key in COUNTS else 1e-6) for key, gap in gaps.items()):
        raise ValueError(f"actprec gives {row}, but PyTorch {want}")
    agreement.rows += 1
    agreement.worst_gap = max(agreement.worst_gap, *gaps.values())


def check_stochastic(row: Row, values: torch.Tensor, agreement: Agreement) -> None:
    """For e2m1. Raises ValueError if the mean of DRAWS roundings is over five standard errors from the row's figure."""
    levels = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], dtype=torch.float64)
    bits = row["format"].removeprefix("e2m1:sr")
    blocks = in_blocks(values, row["scaling"]).abs()
    scale = scale_for(blocks, row["scaling"], 6)
    scaled = (blocks * scale).double().clamp(max=6)
    index = (torch.bucketize(scaled, levels, right=True) - 1).clamp(max=len(levels) - 2)
    below, above = levels[index], levels[index + 1]
    generator = torch.Generator().manual_seed(agreement.simulated)
    draws = []
    for _ in range(DRAWS):
        noise = torch.rand(scaled.shape, dtype=torch.float64, generator=generator)
        noise = (noise * 2 ** int(bits)).floor() / 2 ** int(bits) if bits else noise
        # As hardware does it: add random bits below the last place, and truncate.
        draws.append(errors(blocks, torch.where((scaled - below) / (above - below) + noise >= 1, above, below) / scale))
    for key in draws[0]:
        power = 2 if key == "relative_error" else 1
        sample = torch.tensor([draw[key] for draw in draws], dtype=torch.float64) ** power
        deviation = float((sample.mean() - row[key] ** power).abs() / (sample.std() / math.sqrt(DRAWS)))
        if not deviation <= 5:
            raise ValueError(f"actprec gives {row}, but simulation has {key} {sample.mean() ** (1 / power)}")
        agreement.simulated += 1
        agreement.worst_deviation = max(agreement.worst_deviation, deviation)

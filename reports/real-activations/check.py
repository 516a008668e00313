"""Checks `actprec tensor` against the same recipes written with PyTorch's own FP8 casts.

usage: check.py ACTPREC FILE.safetensors FUNCTION...

Exits 1 if a count or amax differs at all, or a relative error by over 1e-4 of itself.
"""
import json
import math
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import torch
from safetensors.torch import load_file

FORMATS = {"e4m3:sat": torch.float8_e4m3fn, "e5m2:sat": torch.float8_e5m2}
RECIPES = ["none", "tensor", "block:128", "mx", "mx:ceil"]
TOLERANCE = 1e-4

# In float64. GELU's 1 + tanh(z) is written as 2 sigmoid(2z), which does not cancel.
FUNCTIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": torch.relu,
    "sqrelu": lambda x: torch.relu(x).square(),
    "gelu_tanh": lambda x: x * torch.sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
}


@dataclass(frozen=True)
class Figures:
    amax: float
    true_zero: int
    lost: int
    saturated: int
    relative_error: float


@dataclass
class Agreement:
    rows: int = 0
    disagreements: int = 0
    worst_gap: float = 0.0  # between two relative errors, as a share of PyTorch's


def scale_for(amax: torch.Tensor, recipe: str, largest: float) -> torch.Tensor:
    """What the elements are multiplied by, in fp32."""
    if recipe == "none":
        return torch.ones_like(amax)
    if recipe == "mx":
        exponent = amax.double().log2().floor() - math.floor(math.log2(largest))
    elif recipe == "mx:ceil":
        exponent = (amax * torch.tensor(1 / largest)).double().log2().ceil()
    else:
        # A Python number over a tensor would multiply by the reciprocal, and round twice.
        return torch.where(amax == 0, 1.0, torch.tensor(largest) / amax).clamp(max=torch.finfo(torch.float32).max)
    return (-exponent.clamp(-127, 127)).exp2().float()


def store(activations: torch.Tensor, dtype: torch.dtype, recipe: str) -> Figures:
    largest = torch.finfo(dtype).max
    blocks = activations.reshape(-1, {"block:128": 128, "mx": 32, "mx:ceil": 32}.get(recipe, activations.numel()))
    amax = blocks.abs().amax(dim=1, keepdim=True)
    scale = scale_for(amax, recipe, largest)
    scaled = blocks * scale
    stored = scaled.clamp(-largest, largest).to(dtype).float()
    # Half of a value rounds as the value would if the format went on, so the cast itself decides what overflows.
    beyond = scaled[scaled.abs() > largest].abs()
    saturated = (beyond / 2).clamp(max=largest).to(dtype).float() > largest / 2
    exact = blocks.double()
    return Figures(amax=float(amax.max()), true_zero=int((blocks == 0).sum()),
                   lost=int(((stored == 0) & (blocks != 0)).sum()), saturated=int(saturated.sum()),
                   relative_error=float((stored.double() / scale - exact).norm() / exact.norm()))


def measure(program: str, path: str, function: str) -> dict[tuple[str, str, str], Figures]:
    command = [program, "tensor", path, "--fn", function, "--fmt", ",".join(FORMATS), "--scaling", ",".join(RECIPES)]
    rows = json.loads(subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout)["results"]
    return {(row["tensor"], row["format"], row["scaling"]):
            Figures(row["amax"], row["true_zero"], row["lost"], row["saturated"], row["relative_error"])
            for row in rows}


def check(program: str, path: str, functions: Sequence[str]) -> Agreement:
    """Prints each disagreement."""
    tensors = load_file(path)
    agreement = Agreement()
    for function in functions:
        measured = measure(program, path, function)
        for name, tensor in tensors.items():
            activations = FUNCTIONS[function](tensor.double()).float()
            for (format_name, dtype), recipe in product(FORMATS.items(), RECIPES):
                got, want = measured[name, format_name, recipe], store(activations, dtype, recipe)
                gap = abs(got.relative_error / want.relative_error - 1)
                agreement.rows += 1
                agreement.worst_gap = max(agreement.worst_gap, gap)
                if not gap <= TOLERANCE or replace(got, relative_error=want.relative_error) != want:
                    agreement.disagreements += 1
                    print(f"{function} {name} {format_name} {recipe}: {got}, but torch {want}", file=sys.stderr)
    return agreement


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    agreement = check(sys.argv[1], sys.argv[2], sys.argv[3:])
    print(agreement)
    sys.exit(agreement.disagreements > 0)


if __name__ == "__main__":
    main()

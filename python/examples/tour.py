"""A tour of actprec: one's own activation, a precision test, and a model that overflows fp16."""

import torch
import torch.nn.functional as F
from torch import nn

import actprec

device = "cuda" if torch.cuda.is_available() else "cpu"


def my_gelu(x: torch.Tensor) -> torch.Tensor:
    return 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x**3)))


def my_kernel(x: torch.Tensor) -> torch.Tensor:
    """SiLU in float32, in a form whose exponential cannot overflow."""
    wide = x.float()
    half = torch.exp(wide.clamp(max=0) / 2)
    return (wide * half * half * torch.sigmoid(wide.abs())).to(x.dtype)


class Block(nn.Module):
    """A residual block with squared ReLU and no normalisation, so that large values grow quickly."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.down(F.relu(self.up(x)).square())


# The gradient that autograd gives, on every fp16 input; then the step that goes wrong at one of them.
report = actprec.sweep("gelu_tanh", "fp16", impl=my_gelu, order="grad")
print(report, end="\n\n")
first_nan = report.rows[0]["classes"]["spurious_nonfinite"]["ranges"][-1][0]
print(actprec.explain("gelu_tanh", "fp16", at=first_nan, impl=my_gelu, order="grad").summary, end="\n\n")

# In a test, this line is all that it takes.
actprec.assert_precise(my_kernel, "silu", "bf16", max_ulp=1, device=device)

# A run in fp32 shows what would become of each layer in fp16.
torch.manual_seed(0)
model = nn.Sequential(*(Block(64) for _ in range(4)))
batch = {"input": 30 * torch.randn(32, 64)}
with actprec.watch(model) as w:
    model(**batch)
print(w.report("fp16"))
print("The first to overflow:", w.report("fp16").first_overflow)

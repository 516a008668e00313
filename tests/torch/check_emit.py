"""The code of --emit torch, run by PyTorch on every 16-bit input. PyTorch's own functions in fp64 are the reference."""
import math

import torch
import torch.nn.functional as F
from harness import Case, main

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
REFERENCES = {
    "relu": F.relu, "relu6": F.relu6, "leaky_relu": F.leaky_relu, "elu": F.elu, "selu": F.selu, "celu": F.celu,
    "gelu": F.gelu, "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"), "silu": F.silu, "mish": F.mish,
    "softplus": F.softplus, "sigmoid": torch.sigmoid, "logsigmoid": F.logsigmoid, "tanh": torch.tanh,
    "softsign": F.softsign, "hardsigmoid": F.hardsigmoid, "hardswish": F.hardswish, "hardtanh": F.hardtanh,
    "hardshrink": F.hardshrink, "softshrink": F.softshrink, "tanhshrink": F.tanhshrink,
    "softcap": lambda x: 30 * torch.tanh(x / 30), "snake": lambda x: x + torch.sin(x) ** 2,
    "laplace": lambda x: (1 + torch.erf((x - 0.707107) / (0.282095 * math.sqrt(2)))) / 2,
    "xielu": lambda x: torch.where(x > 0, 0.8 * x * x, 0.8 * (torch.expm1(x.clamp(max=-1e-6)) - x)) + 0.5 * x,
}


def every_input(dtype):
    """In the order of a table: increasing, with -0 before +0."""
    positive = torch.arange(1 << 15, dtype=torch.int16).view(dtype)
    positive = positive[positive.isfinite()]
    return torch.cat([-positive.flip(0), positive])


def forward_and_backward(function, *inputs, incoming=1.0):
    inputs = [x.clone().requires_grad_() for x in inputs]
    y = function(*inputs)
    y.backward(torch.full_like(y, incoming))
    return [y.detach(), *(x.grad for x in inputs)]


class EmittedTorch(Case):
    def emitted(self, options, *more):
        module = {}
        exec(self.actprec(f"list --emit torch {options}", *more).stdout, module)
        return module

    def test_stable_variants_match_pytorch_in_both_directions(self):
        module = self.emitted("--fn every --impl stable")
        for name, reference in REFERENCES.items():
            for dtype in DTYPES.values():
                x = every_input(dtype)
                got = forward_and_backward(module[f"actprec_{name}"], x, incoming=0.5)
                self.assertFalse(got[1].isnan().any(), (name, dtype))
                near = x.abs() < 100
                want = forward_and_backward(reference, x[near].double(), incoming=0.5)
                for ours, theirs in zip(got, want):
                    self.assertEqual(ours.dtype, dtype)
                    torch.testing.assert_close(ours[near].double(), theirs, rtol=torch.finfo(dtype).eps, atol=1e-7,
                                               msg=lambda text, name=name: f"{name}: {text}")

    def test_the_gradient_at_a_tie_between_branches(self):
        sigmoid = self.emitted("--fn sigmoid --impl stable")["actprec_sigmoid"]
        self.assertEqual(forward_and_backward(sigmoid, torch.zeros(1))[1].item(), 0.25)

    def test_every_input_gets_its_gradient_even_when_broadcast(self):
        module = self.emitted("--fn swiglu,clamped_swiglu,dconv:w0=2:w1=3:w2=5 --impl stable")
        x, u, v = torch.arange(-9.0, 9).reshape(3, 6), torch.tensor([-8.0, -7, -1, 2, 7, 9]), torch.ones(3, 1)
        for name, reference, inputs in (
                ("swiglu", lambda x, u: F.silu(x) * u, (x, u)),
                ("clamped_swiglu", lambda x, u: (g := x.clamp(max=7)) * torch.sigmoid(1.702 * g) * (u.clamp(-7, 7) + 1), (x, u)),
                ("dconv", lambda x, u, v: 2 * x + 3 * u + 5 * v, (x, u, v))):
            torch.testing.assert_close(forward_and_backward(module[f"actprec_{name}"], *inputs),
                                       forward_and_backward(reference, *inputs))

    def test_typed_formulas_are_the_emulated_ones(self):
        """These operations are correctly rounded in PyTorch too, so every bit must agree."""
        for formula in ("h = x.half(); h*h/3 + x.bfloat16()*0.1", "d = x.double(); (d*d + 0.1 - d*d).float() + 3/x",
                        "t = (x.float()*1.1).to(x.dtype); where(t > 1, t*t, 0.1) + F.hardswish(t)",
                        "roundf(x)+ceil(x)*2+trunc(x)*4+copysign(3,x-1)+fmax(x/x,1)+clamp(x,-inf,3)"):
            function = self.emitted("--fn relu", f"--impl={formula}")["actprec_relu"]
            for name, dtype in DTYPES.items():
                for order, got in zip(("value", "grad"), forward_and_backward(function, every_input(dtype))):
                    table = self.actprec(f"table --fn relu --fmt {name} --compute fp32 --order {order}", f"--impl={formula}")
                    want = torch.tensor([float(line.split(",")[1]) for line in table.stdout.splitlines()[1:]])
                    torch.testing.assert_close(got.float(), want, rtol=0, atol=0, equal_nan=True,
                                               msg=lambda text, case=(formula, name, order): f"{case}: {text}")


main()

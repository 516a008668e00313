"""A traced formula must compute what PyTorch does, on every input."""

import contextlib
import csv
import io
import unittest

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

import actprec
from actprec import _program

TYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}


def in_place(x):
    y = torch.zeros_like(x)
    y.view(1, -1).add_(x).mul_(x)
    return y.clamp_(max=9.1)


def many_steps(x):
    for _ in range(150):
        x = x * 0.5 + x * 0.5
    return x


# Arithmetic alone, which PyTorch rounds correctly.
EXACT = {
    "constants": lambda x: (1.702 - x) * 1.702 + 0.3,
    "cube": lambda x: x**3 - x.square() / 4,
    "casts": lambda x: (x.float() * x.float() + 0.1).double().mul(0.3).to(x.dtype) * x,
    "a wider weight": lambda x: x * torch.full((1,), 0.3) + x,
    "conditions": lambda x: torch.where((x > 0.1) & ~(x >= 3), x, 0.3) * (x != 1) + x.masked_fill(x < -1, 2),
    "in place": in_place,
    "pieces": lambda x: torch.maximum(x, -x / 2).abs() + torch.minimum(x, x * x) - x.clamp(-1.1, 2.2),
    "steps": lambda x: x.floor() + x.ceil() * x.round() - x.trunc() * x.sign() + x,
    "quotient": lambda x: x / (x.abs() + 1) + (x * x + 1).reciprocal(),
    **{type(m).__name__: m for m in (nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.1), nn.PReLU(), nn.Threshold(1, 3))},
    **{type(m).__name__: m for m in (nn.Hardswish(), nn.Hardsigmoid(), nn.Hardshrink(), nn.Softshrink())},
}
# PyTorch's own exp, tanh and the like are a little off, which shows on a few inputs.
NEARLY_EXACT = {
    "gelu_new": lambda x: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * torch.pow(x, 3)))),
    "functions": lambda x: (x.abs() + 1).log() + x.sin() * x.erf() + x.atan() * (-x * x).exp() + 2**x,
    "logaddexp": lambda x: torch.logaddexp(x, torch.zeros_like(x)),
    "gelu_tanh": nn.GELU("tanh"),
    **{type(m).__name__: m for m in (nn.GELU(), nn.SiLU(), nn.Mish(), nn.Softplus(2, 3), nn.LogSigmoid(), nn.Tanh())},
    **{type(m).__name__: m for m in (nn.ELU(), nn.ELU(0.5, inplace=True), nn.SELU(), nn.CELU(2), nn.Sigmoid())},
}


class Unfused(TorchDispatchMode):
    """The gradients of tanh and sigmoid step by step, as a GPU computes them. The CPU fuses the steps."""

    def __torch_dispatch__(self, function, kinds, args=(), kwargs=None):
        if function is torch.ops.aten.tanh_backward.default:
            return args[0] * (1 - args[1] * args[1])
        if function is torch.ops.aten.sigmoid_backward.default:
            return args[0] * (1 - args[1]) * args[1]
        return function(*args, **(kwargs or {}))


def explain(*arguments, **options):
    with contextlib.redirect_stderr(io.StringIO()):
        return actprec.explain(*arguments, **options).rows[0]


def share_that_differs(function, fmt, order):
    """Between the traced formula and PyTorch, from -3 to 8."""
    formula = explain("relu", fmt, at=1, impl=function, order=order)["formula"]
    option = "impl" if order == "value" else "grad-impl"
    words = ["table", "--fn=relu", f"--fmt={fmt}", f"--order={order}", "--compute=fp32", "--range=-3:8"]
    lines = list(csv.reader(_program.run([*words, f"--{option}={formula}", "--threads=1"]).results.splitlines()))[1:]
    x, traced = torch.tensor([[float(line[0]), float(line[1])] for line in lines]).to(TYPES[fmt]).T
    x = x.contiguous().requires_grad_()
    # On processors with bf16 instructions, oneDNN brings a GELU of its own that flushes subnormal results.
    with Unfused(), torch.backends.mkldnn.flags(enabled=False):
        y = (function.to(x.dtype) if isinstance(function, nn.Module) else function)(x.clone())
        real = y if order == "value" else torch.autograd.grad(y, x, torch.ones_like(y))[0]
    return 1 - torch.isclose(real.to(x.dtype), traced, 0, 0, equal_nan=True).double().mean().item()


class Tracing(unittest.TestCase):
    def test_formulas_compute_what_pytorch_does(self):
        for functions, allowed in (EXACT, 0), (NEARLY_EXACT, 0.002):
            for name, function in functions.items():
                for fmt in TYPES:
                    for order in "value", "grad":
                        with self.subTest(name, fmt=fmt, order=order):
                            self.assertLessEqual(share_that_differs(function, fmt, order), allowed)

    def test_the_culprit_is_a_traced_step(self):
        row = explain("gelu_tanh", "fp16", at=50, impl=NEARLY_EXACT["gelu_new"])
        self.assertEqual((row["computed"], row["culprit"]["cause"]), (50, "overflow"))  # 50^3 is over 65504
        row = explain("gelu_tanh", "fp16", at=300, impl=NEARLY_EXACT["gelu_new"], order="grad")
        self.assertEqual((row["computed"], row["culprit"]["cause"]), ("nan", "overflow"))  # 0 times 3*300^2

    def test_two_inputs_and_many_steps(self):
        self.assertEqual(
            explain("reglu", "bf16", at=(2, 3), impl=lambda x, u: x.relu() * u, order="grad")["computed"], 3
        )
        self.assertEqual(explain("relu", "fp16", at=3, impl=many_steps)["computed"], 3)

    def test_a_result_that_differs_from_the_formula_s_gets_a_note(self):
        with contextlib.redirect_stderr(io.StringIO()) as notes:
            actprec.explain("relu", "fp16", at=9, impl=lambda x: x * (1 + (x.tolist()[0] > 5)))
        self.assertIn("really gives 18", notes.getvalue())

    def test_what_is_not_known_is_refused_by_name(self):
        for impl, cause in [
            (torch.lgamma, "aten.lgamma"),
            (lambda x: F.softmax(x, 0), "softmax"),
            (lambda x: x / x.sum(), "aten.sum"),
            (lambda x: x * torch.rand(1), "aten.rand"),
            (lambda x: x if x.max() > 0 else -x, "aten.max"),
            (lambda x: x if x > 0 else -x, "torch.where"),
            (lambda x: x * float(x), "torch.where"),
            (lambda x: x.view(torch.int16).view(x.dtype), "aten.view"),
            (lambda x: x.int().to(x.dtype), "int32"),
            (lambda x: x.div(2, rounding_mode="floor"), "aten.div"),
            (lambda x: x * torch.from_numpy(x.numpy().copy()), "NumPy"),
        ]:
            with self.subTest(cause):
                self.assertRaisesRegex(actprec.InputError, cause, explain, "relu", "fp16", at=1, impl=impl)

"""Random PyTorch code means to actprec what it means to PyTorch, on every 16-bit input."""
import math
import subprocess

import torch
from harness import PROGRAM, Case, main
from programs import EFFORT, FIRST_SEED, Torch, TorchFragment, TorchGradient, disagreements, table_columns
from torch.utils._python_dispatch import TorchDispatchMode

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
# The kernels of whole activations use PyTorch's own exp, which is not correctly rounded.
MAY_DIFFER = 130


RULES = {"tanh_backward": lambda g, y: g * (1 - y * y), "sigmoid_backward": lambda g, y: g * (1 - y) * y}


class Device(TorchDispatchMode):
    """PyTorch's CPU, with elementary functions that are correctly rounded and two gradients that are not fused.

    Unless it rounds constants, it stands in for the GPU, which adds them in fp32."""

    def __init__(self, rounds_constants):
        super().__init__()
        self.rounds_constants = rounds_constants

    def __torch_dispatch__(self, function, kinds, args=(), kwargs=None):
        name = function.__name__.split(".")[0]
        if name in ("exp", "tanh", "sigmoid", "log1p", "sqrt") and args[0].dtype != torch.float64:
            return function(args[0].double()).float().to(args[0].dtype)
        if name in RULES:
            return RULES[name](*args)
        if (not self.rounds_constants and name in ("add", "sub", "rsub", "gt") and isinstance(args[1], float)
                and args[0].dtype in DTYPES.values()):
            result = function(args[0].float(), *args[1:])
            return result if name == "gt" else result.to(args[0].dtype)
        return function(*args, **(kwargs or {}))


def further_from_zero(a, b):
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    return torch.where(~high.isfinite() | (low.isfinite() & ~(-low > high)), high, low)


def compiled(program):
    names = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn, "math": math}
    exec(program, names)
    return names["act"]


def value(program, x):
    return compiled(program)(x)


def gradient(program, x):
    leaf = x.requires_grad_()
    y = compiled(program)(leaf.clone())
    return torch.autograd.grad(y, leaf, torch.ones_like(y))[0]


class RandomPrograms(Case):
    def check(self, dialect, count, run, order="value"):
        compared, refusals = 0, []
        for seed in range(FIRST_SEED, FIRST_SEED + count * EFFORT):
            writer, fmt = dialect(seed), list(DTYPES)[seed % 3 == 0]
            program = writer.program()
            text = getattr(writer, "pasted", program)
            try:
                run(program, torch.ones(2, dtype=DTYPES[fmt]))
            except (RuntimeError, TypeError, NameError, AttributeError):
                continue  # PyTorch itself refuses it
            done = subprocess.run([PROGRAM, "table", "--def", "0*x", "--fmt", fmt, "--compute", "eager", "--order", order,
                                   "--threads", "1", "--impl", text], capture_output=True, text=True)
            if done.returncode == 2 and "^" in done.stderr:
                refusals.append(done.stderr)
                continue
            self.assertEqual(done.returncode, 0, text + done.stderr)
            inputs, emulated = table_columns(done.stdout)
            with Device(rounds_constants=True):
                cpu = run(program, torch.tensor(inputs, dtype=DTYPES[fmt])).to(DTYPES[fmt])
            with Device(rounds_constants=False):
                gpu = run(program, torch.tensor(inputs, dtype=DTYPES[fmt])).to(DTYPES[fmt])
            real = further_from_zero(cpu, gpu).tolist()
            wrong = disagreements(inputs, emulated, real)
            compared += 1
            with self.subTest(seed=seed, fmt=fmt):
                self.assertLessEqual(len(wrong), MAY_DIFFER * ("F." in text.replace("F.relu", "")),
                                     f"\n{text}\nx, emulated, real: {wrong[::len(wrong) // 3 + 1]}")
        print(f"{dialect.__name__} {order}: {compared} compared, {len(refusals)} refused")
        self.assertGreaterEqual(compared, max(3 * len(refusals), count * EFFORT // 3), "".join(refusals))

    def test_functions(self):
        self.check(Torch, 40, value)

    def test_loose_statements(self):
        self.check(TorchFragment, 15, value)

    def test_gradients(self):
        self.check(TorchGradient, 20, gradient, "grad")

    def test_the_kernels_for_tanh_and_sigmoid_only_fuse_the_steps(self):
        for dtype in DTYPES.values():
            y = torch.arange(-2**15, 2**15, dtype=torch.int16).view(dtype)
            y, g = y[y.abs() <= 1], torch.tensor(3, dtype=dtype)
            for name, rule in RULES.items():
                real = getattr(torch.ops.aten, name)(g.expand_as(y), y)
                self.assertTrue(real.equal(rule(g, y)) or real.equal(rule(g.float(), y.float()).to(dtype)), (name, dtype))


torch.set_num_threads(1)
main()

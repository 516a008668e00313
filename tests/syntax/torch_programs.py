"""Random PyTorch and Triton code means to actprec what it means to PyTorch, on every 16-bit input.

Triton needs a GPU, so its kernels run here on a stand-in that follows Triton's manual."""
import math
import subprocess
import types

import torch
from harness import PROGRAM, Case, main
from programs import EFFORT, FIRST_SEED, Torch, TorchFragment, TorchGradient, Triton, disagreements, table_columns
from torch.utils._python_dispatch import TorchDispatchMode

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
# The kernels of whole activations use PyTorch's own exp, which is not correctly rounded.
MAY_DIFFER = 130


class CorrectlyRounded(TorchDispatchMode):
    """Computes the elementary functions in fp64 and rounds to fp32, as actprec takes them to be."""

    def __torch_dispatch__(self, function, kinds, args=(), kwargs=None):
        if function.__name__.split(".")[0] in ("exp", "tanh", "sigmoid", "log1p", "sqrt") and args[0].dtype != torch.float64:
            return function(args[0].double()).float().to(args[0].dtype)
        return function(*args, **(kwargs or {}))


class Pointer:
    def __init__(self, tensor):
        self.tensor = tensor

    def __add__(self, offsets):
        return self


def as_tensor(value):
    return torch.as_tensor(value, dtype=torch.float32)


TL = types.SimpleNamespace(
    constexpr=None, float32=torch.float32, float16=torch.float16, program_id=lambda axis: 0, arange=torch.arange,
    load=lambda pointer, mask, other: pointer.tensor, store=lambda pointer, value, mask: pointer.tensor.copy_(value),
    abs=torch.abs, exp=torch.exp, sqrt=torch.sqrt, floor=torch.floor, where=torch.where,
    sigmoid=lambda a: 1 / (1 + torch.exp(-a)),
    maximum=lambda a, b: torch.fmax(a, as_tensor(b)), minimum=lambda a, b: torch.fmin(a, as_tensor(b)))


def compiled(program):
    names = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn, "math": math, "tl": TL, "libdevice": torch,
             "triton": types.SimpleNamespace(jit=lambda function: function)}
    exec(program, names)
    return names["act"]


def value(program, x):
    return compiled(program)(x)


def gradient(program, x):
    leaf = x.requires_grad_()
    y = compiled(program)(leaf.clone())
    return torch.autograd.grad(y, leaf, torch.ones_like(y))[0]


def launched(program, x):
    """Triton's += makes a new value."""
    for operator in "*+":
        program = "\n".join(line.replace(f" {operator}= ", f" = {line.split()[0]} {operator} (") + ")" * (f" {operator}= " in line)
                            for line in program.splitlines())
    result = torch.empty_like(x)
    compiled(program)(Pointer(x), Pointer(result), len(x), len(x))
    return result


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
            with CorrectlyRounded():
                real = run(program, torch.tensor(inputs, dtype=DTYPES[fmt])).to(DTYPES[fmt]).tolist()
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

    def test_kernels(self):
        self.check(Triton, 15, launched)


torch.set_num_threads(1)
main()

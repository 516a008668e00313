"""Seeded random programs in each dialect, and the comparison of what actprec makes of one with what it really gives."""
import math
import os
import random

EFFORT = int(os.environ.get("ACTPREC_EFFORT", "1"))
FIRST_SEED = int(os.environ.get("ACTPREC_SEED", "0"))


class Writer:
    """A template's holes are @ for a value that depends on the input, # for a constant and § for a condition."""

    values: list = []
    conditions: list = []
    constants: list = []

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.input = self.random.choice(["x", "val", "h", "input"])
        self.names = [self.input]
        self.fresh = (f"t{i}" for i in range(100))

    def pick(self, choices):
        return self.random.choice(choices)

    def fill(self, template, depth=2):
        holes = {"@": lambda: self.value(depth - 1), "#": lambda: self.pick(self.constants),
                 "§": lambda: self.fill(self.pick(self.conditions), depth - 1)}
        return "".join(holes[c]() if c in holes else c for c in template)

    def value(self, depth=2):
        if depth <= 0 or self.random.random() < 0.15:
            return self.pick(self.names[-3:])
        return self.fill(self.pick(self.values), depth)


class C(Writer):
    """Many templates have no brackets of their own, so that the grouping is put to the test too."""

    constants = ["0.5f", "0.1f", "1.702f", "0.1", "0.7978845608", "3", "2", "M_SQRT1_2", "(1/2)", "(7/2)", "(1.f/3)",
                 "(1.0/3)", "-0.3f", "0x1.8p-1f", "sqrtf(2.0f/M_PI)", "(float)M_LN2", "K", "SCALE"]
    values = ["@ + @", "(@ - @)", "@ * @", "@ / (1 + fabsf(@))", "@ * #", "# * @", "(# + @)", "@ - #", "(@) / 3", "- @",
              "expf(-fabsf(@))", "exp(-fabs((double)(@)))", "tanhf(@)", "erff(@)", "sqrt(fabs((double)(@)))", "log1pf(fabsf(@))",
              "fmaxf(@, #)", "fminf(sqrtf(@), @)", "fmax(@, #)", "roundf(@)", "rintf(@)", "round(@)", "floorf(@)",
              "ceilf(@)", "truncf(@)", "copysignf(#, @)", "ldexpf(@, -2)", "fmaf(@, #, @)", "powf(@, 2)", "(float)(@)",
              "(double)@", "(§ ? @ : @)", "(§ ? # : @)", "(§ ? # : #) * @", "(§) * @", "(§) * # + @", "half_of(@)"]
    conditions = ["@ > 0", "@ <= #", "@ < @", "(@ > -1 && @ < 2)", "(@ < -1 || @ > #)", "!(@ >= #)", "((@ > 0) & (@ < 3))"]
    types = ["float", "float", "double"]
    qualifiers = ["", "static ", "static inline "]

    def statement(self, nested):
        kind = self.random.random()
        if kind < 0.4 and not nested:
            name = next(self.fresh)
            line = f"{self.pick(self.types)} {name} = {self.value()};"
            self.names.append(name)
            return line
        if kind < 0.7:
            return f"{self.pick(self.names)} {self.pick(['=', '+=', '-=', '*='])} {self.value()}; // a step"
        if kind < 0.8:
            return self.fill("if (§) return @;")
        otherwise = f" else {{ {self.statement(True)}\n}}" if self.random.random() < 0.6 else ""
        return f"if ({self.fill('§')}) {{ {self.statement(True)}\n}}{otherwise}"

    def body(self):
        lines = [self.statement(False) for _ in range(self.random.randint(1, 3))]
        return "\n    ".join([*lines, f"return {self.names[-1]} + {self.value()};"])

    def program(self, name):
        """Its other names end in the function's own, so that many programs can share a file."""
        text = ("#define K 1 + 0.25f\nstatic const float SCALE = 0.3;\n"
                "static float half_of(float a) { return a / 2; }\n"
                f"{self.pick(self.qualifiers)}float {name}(float {self.input})\n{{\n    {self.body()}\n}}\n")
        if text.count("half_of") == 1:
            text = text.replace("static float half_of(float a) { return a / 2; }\n", "")
        return text.replace("half_of", f"half_of_{name}").replace("SCALE", f"SCALE_{name}")


class Cxx(C):
    values = [*C.values, "std::sqrt(std::abs(@))", "std::max(float(@), 0.f)", "std::min(1.5, double(@))",
              "static_cast<float>(@)", "static_cast<double>(@)", "std::fmax(@, #)", "std::pow(@, 2)", "std::floor(@)"]
    # The overloads for floats are the maths library's, which are not correctly rounded.
    values = [template for template in values if not template.startswith("exp(")]
    types = ["float", "double", "auto"]
    qualifiers = ["", "__device__ __forceinline__ "]

    def program(self, name):
        return super().program(name).replace("static const", "constexpr")


class CFragment(C):
    """Loose statements, which mean the same as C under --compute fp32 as long as they keep to floats."""

    constants = ["0.5f", "0.1f", "1.702f", "3", "-0.3f"]
    values = ["@ + @", "(@ - @)", "@ * @", "(@) * #", "(# + @)", "(@) / 3", "expf(-fabsf(@))", "tanhf(@)",
              "fmaxf(@, #)", "fminf(sqrtf(@), @)", "roundf(@)", "(float)(@)", "(§ ? @ : @)", "(§ ? # : @)"]
    types = ["float"]

    def program(self, name):
        self.pasted = self.body()
        return f"float {name}(float {self.input})\n{{\n    {self.pasted}\n}}\n"


class Python(Writer):
    def statement(self):
        kind = self.random.random()
        if kind < 0.55:
            name = next(self.fresh)
            line = f"{name} = {self.value()}"
            self.names.append(name)
            return [line]
        target = self.pick(self.names)
        if kind < 0.8:
            return [self.fill(self.pick(self.updates).replace("$", target))]
        flag = self.pick(["wide", "not wide", "mode == 'tanh'", "limit is not None and limit > 5", "limit < 5 or not wide"])
        return [f"if {flag}:", f"    {target} = {self.value()}", "else:  # the other way", f"    {target} = {self.value()}"]

    def body(self):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement()]


class Torch(Python):
    constants = ["0.5", "2", "-1.5", "3.0", "0.25"]
    values = ["@ + @", "(@ - @)", "@ * @", "(@) / (1 + (@).abs())", "(@) * 1.702", "0.1 * (@)", "(# + @)", "@ - #",
              "(@) / 3", "(0.3 + @)", "(@ - 1.702)", "(0.1 - @)", "0.7 / (1 + (@).abs())", "-@", "(@) ** 2", "torch.square(@)", "(@).pow(2)", "torch.exp(-torch.abs(@))", "(@).tanh()",
              "torch.sigmoid(@)", "F.relu(@)", "torch.log1p((@).abs())", "(@).clamp(min=#)", "torch.clamp(@, -1, 2)",
              "(@).clamp_max(#)", "torch.maximum(@, @)", "torch.min(@, torch.zeros_like(@))", "torch.where(§, @, @)",
              "torch.where(§, @, #)", "(@).where(§, @)", "(@).masked_fill(§, #)", "(§) * (@)", "(§) * 0.1 * (@)",
              "torch.where(§, 1.0, 0.1) * (@)", "(§).to(@.dtype) * (@)", "(@).float()", "(@).float()", "(@).half()",
              "(@).bfloat16()", "(@).double()", "(@).to(torch.float32)", "(@).type_as(@)", "(@).to(dtype=(@).dtype)",
              "F.silu(@)", "F.softplus(@)", "F.leaky_relu(@, negative_slope=0.25)", "F.hardswish(@)", "F.elu(@, 0.5)",
              "nn.ReLU6()(@)", "torch.round(@)", "(@).floor()", "torch.sign(@) * (@)", "(@).detach()", "squash(@)",
              "squash(@, gain=#)", "(@) * math.sqrt(2 / math.pi)", "(@) * torch.tensor(2.0).sqrt()", "(@) * SCALE"]
    conditions = ["(@ > 0)", "(@ > 0.3)", "(@ <= #)", "((@ > -1) & (@ < 2))", "((@ < -1) | (@ > #))", "~(@ >= #)", "(@).gt(0)"]
    updates = ["$ *= @", "$ += @", "$ -= #", "$.mul_(#)", "$ = $.clone().add_(@)", "$ = F.relu($ * 2, inplace=True)"]

    def program(self):
        lines = ['"""A def in a docstring: // is no comment."""', *self.body(),
                 f"return ({self.names[-1]} + {self.value()}).to({self.input}.dtype)"]
        squash = "def squash(t, *, gain=0.5):\n    return gain * t / (1 + t.abs())\n\n" * any("squash" in line for line in lines)
        return (f"import torch\nSCALE = 1 / 3\n\n{squash}def act({self.input}: torch.Tensor, wide: bool = {self.pick([True, False])}, "
                f"mode={self.pick(['tanh', 'none'])!r}, limit={self.pick([2, 7.0])}) -> torch.Tensor:\n    " + "\n    ".join(lines))


class TorchFragment(Torch):
    values = [template for template in Torch.values if "squash" not in template and "SCALE" not in template]

    def program(self):
        lines = [line for line in self.body() if not line.startswith(("if", "else", " "))]
        self.pasted = "\n".join([*lines, f"return torch.add({self.names[-1]}, {self.value()}).to({self.input}.dtype)"])
        return f"def act({self.input}):\n    " + self.pasted.replace("\n", "\n    ")


class TorchGradient(Torch):
    """The kernels of whole activations differ from the emulation's in the last bit."""

    values = [template for template in Torch.values
              if not any(name in template for name in ("F.", "nn."))] + ["F.relu(@)", "(2 + (@).abs()).reciprocal()"]


class Triton(Python):
    """The input keeps its 16 bits until the code converts it."""

    constants = ["0.5", "2.0", "-1.5", "3", "0.3", "1.702"]
    values = ["@ + @", "(@ - @)", "@ * @", "(@) / (1 + tl.abs(@))", "(@) / #", "(@) * #", "(# + @)", "(# - @)", "-@",
              "tl.sigmoid((@).to(tl.float32))", "tl.exp(-tl.abs((@).to(tl.float32)))", "tl.maximum(@, #)",
              "tl.minimum(@, @, propagate_nan=tl.PropagateNan.ALL)",
              "tl.minimum(tl.sqrt((@).to(tl.float32)), @)", "tl.where(§, @, @)", "tl.where(§, @, #)", "(§) * (@)",
              "(§) * 0.1 * (@)", "tl.where(§, 1.0, 0.1) * (@)", "libdevice.tanh((@).to(tl.float32))", "(@).to(tl.float32)",
              "(@).to(tl.float32).to(source.dtype.element_ty)", "(@).to((@).dtype)", "tl.clamp(@, -0.3, 1.7)",
              "tl.floor((@).to(tl.float32))", "(@) * limit", "(@) * gain", "(@) * variable", "(@ + constant)",
              "(@) * (variable * 3)", "half_of(@, #)"]
    conditions = ["(@ > 0)", "(@ > 0.3)", "((@ > -1) & (@ < 2))"]
    updates = ["$ *= @", "$ += #"]

    def program(self):
        lines = ["offsets = tl.program_id(axis=0) * BLOCK + tl.arange(0, BLOCK)", "mask = offsets < n", "variable = 0.7",
                 "constant: tl.constexpr = 0.7", f"{self.input} = tl.load(source + offsets, mask=mask, other=0.0)", *self.body(),
                 f"tl.store(target + offsets, {self.names[-1]} + {self.value()}, mask=mask)"]
        helper = "@triton.jit\ndef half_of(a, shift):\n    return 0.1 * a + shift\n\n" * any("half_of" in line for line in lines)
        return (f"{helper}@triton.jit\ndef act(source, target, n, BLOCK: tl.constexpr, wide: tl.constexpr = {self.pick([True, False])}, "
                "mode: tl.constexpr = 'tanh', limit: tl.constexpr = 7.1, gain=0.9):\n    " + "\n    ".join(lines))


def table_columns(text):
    """The inputs and results in the output of `actprec table`."""
    cells = [line.split(",", 2) for line in text.splitlines()[1:]]
    return [float(cell[0]) for cell in cells], [float(cell[1]) for cell in cells]


def disagreements(inputs, emulated, real):
    return [(x, y, r) for x, y, r in zip(inputs, emulated, real, strict=True) if y != r and not (math.isnan(y) and math.isnan(r))]

"""Compiles a Triton kernel with Triton's own compiler, which needs no GPU, and runs its IR on PyTorch's tensors.

Every type and conversion is thus the compiler's. Each operation is correctly rounded, and every element is in one block."""
import importlib.util
import operator
import re

import torch
import triton
from triton.backends.compiler import GPUTarget

PRELUDE = "import triton\nimport triton.language as tl\nfrom triton.language.extra import libdevice\n\n"
TYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64, "i1": torch.bool,
         "i32": torch.int32, "i64": torch.int64}
BITS = {torch.float16: torch.int16, torch.bfloat16: torch.int16, torch.float32: torch.int32, torch.float64: torch.int64}
COMPARISONS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le, "eq": operator.eq, "ne": operator.ne}
OPERATIONS = {
    "addf": operator.add, "subf": operator.sub, "mulf": operator.mul, "divf": operator.truediv, "precise_divf": operator.truediv,
    "negf": operator.neg, "maxnumf": torch.fmax, "minnumf": torch.fmin, "maximumf": torch.maximum, "minimumf": torch.minimum,
    "absf": torch.abs, "fabs": torch.abs, "precise_sqrt": torch.sqrt, "fma": lambda a, b, c: a * b + c,
    "clampf": lambda a, low, high: torch.fmin(torch.fmax(a, low), high), "select": lambda c, a, b: torch.where(c != 0, a, b),
    "andi": operator.mul, "ori": torch.maximum, "xori": operator.ne, "rint": torch.round,
    **dict.fromkeys("extf truncf sitofp uitofp extui extsi splat fp_to_fp".split(), lambda a: a),
}


def compile_kernel(folder, text, name, signature, constants, stage="ttir", **options):
    path = folder / f"kernel{len(list(folder.glob('kernel*.py')))}.py"
    path.write_text(PRELUDE + text + "\n")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    source = triton.compiler.ASTSource(getattr(module, name), {**signature, **dict.fromkeys(constants, "constexpr")}, constants)
    return triton.compile(source, target=GPUTarget("cuda", 80, 32), options=options).asm[stage]


def constant(text, dtype):
    literal = re.match(r"\s*(?:dense<)?([^\s>]+)", text)[1]
    if literal.startswith("0x") and dtype in BITS:
        return torch.tensor(int(literal, 16)).to(BITS[dtype]).view(dtype)
    return torch.tensor(literal == "true" if literal in ("true", "false") else float(literal), dtype=torch.float64).to(dtype)


def result_of(name, rest, operands):
    if name == "cmpf":
        predicate = rest.split(",")[0].strip()
        unordered = operands[0].isnan() | operands[1].isnan()
        holds = COMPARISONS[predicate[1:]](*operands)
        return holds | unordered if predicate[0] == "u" else holds & ~unordered
    if name == "extern_elementwise":
        name = re.search(r'symbol = "__nv_(\w+)f"', rest)[1]
    return (OPERATIONS.get(name) or getattr(torch, name))(*operands)


def run(ir, *arguments):
    """Arrays are tensors, which a store overwrites; an integer argument is None."""
    names = re.findall(r"(%\w+): ", next(line for line in ir.splitlines() if "tt.func public" in line))
    values = dict(zip(names, arguments, strict=True))
    for line in ir.splitlines():
        match = re.match(r"\s*(?:(%\w+) = )?(?:arith|math|tt)\.(\w+)(.*?)(?: loc\(.*)?$", line)
        if not match or match[2] in ("func", "return"):
            continue
        target, name, rest = match.groups()
        operands = [values[operand] for operand in re.findall(r"%\w+", rest)]
        if name == "store":
            operands[0].copy_(operands[1])
        elif name in ("load", "addptr") or "!tt.ptr" in rest:
            values[target] = operands[0]
        elif name == "constant":
            values[target] = constant(rest, TYPES[(re.findall(r"(bf16|f16|f32|f64|i1|i32|i64)\b", rest) or ["i1"])[-1]])
        elif not operands or any(operand is None for operand in operands):
            values[target] = None  # part of an address
        else:
            dtype = torch.bool if name == "cmpf" else TYPES[re.findall(r"(bf16|f16|f32|f64|i1|i32|i64)\b", rest)[-1]]
            exact = result_of(name, rest, [operand.double() for operand in operands])
            values[target] = exact if dtype == torch.float64 else exact.float().to(dtype)

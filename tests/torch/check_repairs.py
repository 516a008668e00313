"""The code of `fix --emit`, run by PyTorch, and compiled by Triton and nvcc, on every input of fp16 and bf16."""
import itertools

import torch
from harness import main
from repairs import BUDGET, FAULTY, RepairCase
from triton_ir import compile_kernel, run

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
KERNEL = """
@triton.jit
def kernel(x_ptr, out_ptr):
    at = tl.arange(0, 64)
    tl.store(out_ptr + at, NAME(tl.load(x_ptr + at)))
"""
CUDA_KERNEL = "__global__ void kernel(float *x) { x[0] = actprec_f(x[1]) + actprec_f_grad(x[2]); }\n"


def every_pattern(fmt):
    return torch.arange(1 << 16, dtype=torch.int32).to(torch.int16).view(DTYPES[fmt])


class RealCode(RepairCase):
    def test_pytorch(self):
        cases = [(formula, fmt, "", 1.05) for formula in FAULTY for fmt in DTYPES]
        for formula, fmt, options, budget in [*cases, (FAULTY[0], "fp16", "--compute eager --max-ulp 4", 4.05)]:
            module = {}
            exec(self.repaired(formula, fmt, "torch", options), module)
            x = every_pattern(fmt).requires_grad_()
            y = module["actprec_f"](x)
            y.backward(torch.ones_like(y))
            self.assert_meets_budget(formula, fmt, "value", y.tolist(), budget)
            self.assert_meets_budget(formula, fmt, "grad", x.grad.tolist(), budget)

    def test_triton(self):
        for formula, fmt in zip(FAULTY, itertools.cycle(DTYPES)):
            code = self.repaired(formula, fmt, "triton")
            for order, name in ("value", "actprec_f"), ("grad", "actprec_f_grad"):
                kernel = self.folder, code + KERNEL.replace("NAME", name), "kernel", dict.fromkeys(["x_ptr", "out_ptr"], f"*{fmt}"), {}
                x = every_pattern(fmt)
                y = torch.empty_like(x)
                run(compile_kernel(*kernel), x, y)
                self.assert_meets_budget(formula, fmt, order, y.tolist())
                # The launch options that the code asks for keep subnormal results.
                ptx = compile_kernel(*kernel, "ptx", enable_fp_fusion=False, enable_reflect_ftz=False)
                self.assertNotRegex(ptx, r"\b(add|sub|mul|fma|div|sqrt|abs|setp)\.[a-z.]*ftz")

    def test_cuda(self):
        for formula, fmt in zip(FAULTY[1:4], itertools.cycle(DTYPES)):
            (self.folder / "f.cu").write_text(self.repaired(formula, fmt, "cuda") + CUDA_KERNEL)
            self.run_command(["nvcc", "-fmad=false", "-Werror=all-warnings", "-ptx", "f.cu"])
            self.actprec(f"--fmt {fmt} --source f.cu:actprec_f --grad-source f.cu:actprec_f_grad {BUDGET} 1.05 --def", formula)

    def test_every_catalogue_function_compiles(self):
        (self.folder / "f.cu").write_text(self.actprec("list --fn every,swiglu --impl stable --emit cuda").stdout)
        self.run_command(["nvcc", "-ptx", "f.cu"])
        code = self.actprec("list --fn every --impl stable --emit triton").stdout
        names = [row["name"] for row in self.rows("list --fn every")]
        total = " + ".join(f"actprec_{name}(x) + actprec_{name}_grad(x)" for name in names)
        compile_kernel(self.folder, f"{code}\n@triton.jit\ndef total(x):\n    return {total}\n" + KERNEL.replace("NAME", "total"),
                       "kernel", dict.fromkeys(["x_ptr", "out_ptr"], "*bf16"), {}, "ptx")


main()

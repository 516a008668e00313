"""Random Triton kernels mean to actprec what Triton's compiler makes of them, on every 16-bit input."""
import os
import subprocess

import torch
import triton
import triton_ir
from harness import PROGRAM, Case, main
from programs import EFFORT, FIRST_SEED, Triton, disagreements, table_columns

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}


class RandomKernels(Case):
    def compiled(self, program, fmt):
        os.environ["TRITON_CACHE_DIR"] = str(self.folder)
        constants = {"BLOCK": 128, "wide": "wide: tl.constexpr = True" in program, "mode": "tanh", "limit": 7.1}
        signature = {"source": f"*{fmt}", "target": f"*{fmt}", "n": "i32", "gain": "fp32"}
        return triton_ir.compile_kernel(self.folder, program, "act", signature, constants)

    def compare(self, program, fmt):
        ir = self.compiled(program, fmt)
        done = self.actprec(f"table --def 0*x --fmt {fmt} --compute eager --threads 1 --impl", program)
        inputs, emulated = table_columns(done.stdout)
        x = torch.tensor(inputs, dtype=DTYPES[fmt])
        real = torch.empty_like(x)
        triton_ir.run(ir, x, real, None, torch.tensor(0.9))
        wrong = disagreements(inputs, emulated, real.tolist())
        self.assertEqual(len(wrong), 0, f"\n{program}\nx, emulated, real: {wrong[::len(wrong) // 3 + 1]}")

    def kernel(self, formula):
        return ("@triton.jit\ndef act(source, target, n, BLOCK: tl.constexpr, wide: tl.constexpr, mode: tl.constexpr, "
                "limit: tl.constexpr, gain):\n    at = tl.arange(0, BLOCK)\n    x = tl.load(source + at)\n"
                f"    tl.store(target + at, {formula})")

    def test_random_kernels(self):
        for seed in range(FIRST_SEED, FIRST_SEED + 30 * EFFORT):
            with self.subTest(seed=seed):
                self.compare(Triton(seed).program(), list(DTYPES)[seed % 2])

    def test_fp16_wins_over_bf16(self):
        self.compare(self.kernel("x.to(tl.float16) * x.to(tl.bfloat16) * 0.001"), "fp16")

    def test_what_triton_does_not_compile_is_refused(self):
        for function in "sigmoid", "exp", "sqrt":
            program = self.kernel(f"tl.{function}(x.to(tl.float16))")
            with self.assertRaises(triton.CompilationError):
                self.compiled(program, "fp16")
            done = subprocess.run([PROGRAM, "--impl", program], capture_output=True, text=True)
            self.assertIn("does not compile", done.stderr)


torch.set_num_threads(1)
main()

"""Backward passes, whole CUDA files, and the libraries that are refused."""
import json

from harness import Case, main

TRITON = """
import triton
import triton.language as tl

@triton.jit
def forward(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.maximum(tl.load(x_ptr + at, mask=at < n).to(tl.float32), 0.0)
    tl.store(out_ptr + at, x * x, mask=at < n)

@triton.jit
def backward(g_ptr, x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    g = tl.load(g_ptr + at, mask=at < n).to(tl.float32)
    x = tl.load(x_ptr + at, mask=at < n).to(tl.float32)
    tl.store(out_ptr + at, g * FACTOR * tl.maximum(x, 0.0), mask=at < n)
"""
AUTOGRAD = """
import torch

class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return torch.relu(x) ** 2

    @staticmethod
    def backward(ctx, g):
        (x,) = ctx.saved_tensors
        return g * FACTOR * torch.relu(x)
"""
C = """
#include <stddef.h>
void backward(float *out, const float *x, const float *g, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] > 0 ? g[i] * FACTOR * x[i] : 0;
}
"""
CUDA = """
#include <torch/extension.h>
#include <a_library/that_is_missing.h>
__global__ void backward(float *out, const float *x, const float *g, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = x[i] > 0 ? g[i] * FACTOR * x[i] : 0;
}
torch::Tensor launch(torch::Tensor x) { backward<<<1, 256>>>(x.data_ptr<float>(), 0, 0, x.numel()); return x; }
"""
WAYS = {"k.py": (TRITON, "--grad-source", "backward(g, x, out, n)"), "a.py": (AUTOGRAD, "--source", "Square"),
        "k.c": (C, "--grad-source", "backward(out, x, g, n)"), "k.cu": (CUDA, "--grad-source", "backward(out, x, g, n)")}
GRADIENT = "--fn sqrelu --fmt fp16 --compute fp32 --order grad --range -8:8"


class Backward(Case):
    def write(self, name, factor):
        code, option, call = WAYS[name]
        (self.folder / name).write_text(code.replace("FACTOR", factor))
        return option, f"{name}:{call}"

    def line(self, name):
        return GRADIENT if name.endswith(".py") else GRADIENT.replace("--compute fp32", "")

    def test_the_codes_own_backward_is_what_is_judged(self):
        for name in WAYS:
            with self.subTest(name):
                self.actprec(f"{self.line(name)} --max-ulp 0", *self.write(name, "2"))
                self.actprec(f"{self.line(name)} --max-ulp 100", *self.write(name, "4"), status=1)

    def test_the_incoming_gradient_reaches_it(self):
        for name in WAYS:
            with self.subTest(name):
                lines = self.actprec(f"table {self.line(name).replace('-8:8', '3:3')} --incoming 0.25",
                                     *self.write(name, "2")).stdout.splitlines()
                self.assertEqual(lines[1].split(",")[:3], ["3", "1.5", "1.5"])

    def test_a_suite_and_shards_take_it(self):
        for name in "k.py", "k.c":
            for factor, status in ("2", 0), ("4", 1):
                option, call = self.write(name, factor)
                check = {"name": "b", "fn": "sqrelu", "fmt": "fp16", "range": "-8:8", option[2:]: call, "max-ulp": 0}
                (self.folder / "actprec.json").write_text(json.dumps({"checks": [check]}))
                self.actprec("check", status=status)
                for part in "12":
                    self.actprec(f"{self.line(name)} --shard {part}/2 -o {part}.json", option, call)
                self.actprec("merge 1.json 2.json --max-ulp 0", status=status)

    def test_a_backward_that_reads_the_stored_value(self):
        """tanh(5) is stored as 1 in fp16, so 1 - y*y is zero."""
        (self.folder / "y.c").write_text("float backward(float y, float g) { return g * (1 - y * y); }\n")
        (self.folder / "y.py").write_text("def backward(y, g):\n    return g * (1 - y * y)\n")
        for name in "y.c", "y.py":
            lines = self.actprec("table --fn tanh --fmt fp16 --order grad --range 5:5 --grad-source",
                                 f"{name}:backward(y, g)").stdout.splitlines()
            self.assertEqual(lines[1].split(",")[1], "0")

    def test_a_triton_forward_has_no_gradient(self):
        self.write("k.py", "2")
        self.assertEqual({row["order"] for row in self.rows("--fn sqrelu --fmt fp16 --source k.py:forward")}, {"value"})

    def test_list_prints_the_given_backward(self):
        code = self.actprec("list --fn sqrelu --emit c", *self.write("k.py", "4")).stdout
        self.assertIn("4.0f", code.split("actprec_sqrelu_grad")[1])


class WholeFiles(Case):
    def test_what_is_reached_must_compile(self):
        (self.folder / "k.cu").write_text('#include "missing.h"\n__device__ float f(float x) { return helper(x); }\n')
        self.refused("--fn relu --fmt fp16 --source k.cu:f", "helper", "k.cu:2")

    def test_what_is_not_reached_need_not(self):
        (self.folder / "k.cu").write_text("""#include <cub/cub.cuh>
            namespace ops {
            constexpr float floor_value = 0;
            template <typename T> __device__ T larger(T a, T b) { return a > b ? a : b; }
            __global__ void reduce(float *p) { cub::BlockReduce<float, 32> r; unknown(r); }
            __device__ float f(float x) { return larger(x, floor_value); }
            }""")
        self.actprec("--fn relu --fmt fp16 --source k.cu:ops::f --max-ulp 0")


def under(condition):
    return f"{condition}\nif (x > 0) return 1.1f * x * x;\n#endif\nreturn x > 0 ? x * x : 0;"


class MissingHeaders(Case):
    """The function is right as it stands. With the setting, which its header makes, it is 10% off."""

    COMMAND = "--fn sqrelu --fmt bf16 --order value --max-ulp 0.5 --source k.cu:f"

    def write(self, before, body="return x > 0 ? x * x : 0;", header='"config.h"'):
        (self.folder / "k.cu").write_text(f"#include {header}\n{before}\n__device__ float f(float x) {{\n{body}\n}}\n")

    def test_a_setting_that_would_change_the_function_is_refused_and_the_advice_works(self):
        scaled = "return x > 0 ? GAIN * x * x : 0;"
        (self.folder / "inc").mkdir()
        for setting, before, body in [
            ("FAST=1", "", under("#ifdef FAST")),
            ("MODE=3", "", under("  # if /* which */ MODE \\\n == 3 // not OTHER")),
            ("MODE=2+1", "", under("#if 2 < MODE")),
            ("MODE=QUICK", "#define QUICK 7", under("#if MODE == QUICK")),
            ("LEVEL=2", "#define IS_FAST (LEVEL >= 2)", under("#if IS_FAST")),
            ("LEVEL=3", "#define SAME(x) (x + LEVEL)\n#define MODE SAME(0)", under("#if MODE == 3")),
            ("LEVEL=3", "#define ALIAS LEVEL\n#define IS_FAST (ALIAS == 3)", under("#if IS_FAST")),
            ("LEVEL=0-1", "", under("#if LEVEL < 0")),
            ("EXACT=0", "", under("#if defined(EXACT) && !EXACT")),
            ("EXACT=0", "#define OTHER\n#ifndef EXACT\n#define EXACT 1\n#endif", under("#if !EXACT")),
            ("MODE=7", "#ifndef MODE\n#define MODE 3\n#endif", under("#if MODE == 7")),
            ("A=1 B=1", "", "#ifdef A\n" + under("#if B").replace("#endif", "#endif\n#endif")),
            ("FAST=1", "#ifdef FAST\n#define GAIN 1.1f\n#else\n#define GAIN 1\n#endif", scaled),
            ("GAIN=2", "#ifndef GAIN\n#define GAIN 1\n#endif", scaled),
            ("GAIN=2", "#ifdef GAIN\n#else\n#define GAIN 1\n#endif", scaled),
            ("FAST=1", "template <class T> T g(T x) { return 1; }\n#if FAST\nfloat g(float) { return 1.1f; }\n#endif", scaled.replace("GAIN", "g(x)")),
        ]:
            with self.subTest(setting=setting, before=before):
                self.write(before, body)
                self.refused(self.COMMAND, "config.h was not found", setting)
                pairs = [each.split("=") for each in setting.split()]
                (self.folder / "inc/config.h").write_text("".join(f"#define {name} {value}\n" for name, value in pairs))
                self.actprec(self.COMMAND, "--cflags", "-Iinc", status=1)
                self.actprec(self.COMMAND, "--cflags", f"-U{pairs[0][0]}")

    def test_a_condition_that_computes_is_refused(self):
        for condition in "N % 7 == 3", "N + 1 == 5", "(N & 6) == 4", "N << 1 == 8", "-N == -4", "TWICE(N) == 8", "NEXT == 5":
            with self.subTest(condition):
                self.write("#define TWICE(n) (2 * (n))\n#define NEXT (N + 1)", under(f"#if {condition}"))
                self.refused(self.COMMAND, "config.h was not found", "-DN=VALUE or -UN")
                self.actprec(self.COMMAND, "--cflags", "-UN")
                self.actprec(self.COMMAND, "--cflags", "-DN=10" if "%" in condition else "-DN=4", status=1)

    def test_a_default_may_be_in_another_file(self):
        (self.folder / "own.h").write_text("#pragma once\n#ifndef MODE\n#define MODE 3\n#endif\n")
        self.write('#include "own.h"', under("#if MODE == 7"))
        self.refused(self.COMMAND, "config.h was not found", "MODE=7")

    def test_a_branch_that_only_a_gpu_can_compile_is_refused(self):
        self.write("", '#ifdef FAST\nasm("tanh.approx.f32 %0, %0;" : "+f"(x));\n#endif\nreturn x;', '"cuda_utils.h"')
        self.refused(self.COMMAND, "cuda_utils.h was not found", "-UFAST")

    def test_a_framework_sets_only_its_versions(self):
        body = "#if NAME >= 2\nx *= 2;\n#endif\nreturn x > 0 ? x * x : 0;"
        self.write("", body, "<torch/extension.h>")
        self.actprec(self.COMMAND)
        self.write("", body.replace("NAME", "TORCH_VERSION_MAJOR"), "<torch/extension.h>")
        self.refused(self.COMMAND, "TORCH_VERSION_MAJOR=2")

    def test_settings_that_do_not_matter(self):
        (self.folder / "own.h").write_text("#ifndef OWN_H\n#define OWN_H 1\nconstexpr float zero = 0;\n#endif\n")
        before = """#include "own.h"
            #ifndef MAX
            #define MAX(a, b) ((a) > (b) ? (a) : (b))
            #endif
            __device__ float square(float x) { return x * x; }
            #ifdef ENABLE_DOUBLE
            __device__ double square(double x) { return x * x; }
            #endif
            #if OTHER > -3 && __CUDA_ARCH__ / 10 == 1
            void other() { unknown(); }
            #endif"""
        self.write(before, "#if defined(USE_ROCM) || __CUDA_ARCH__ < 700\nx = 0;\n#endif\nreturn square(MAX(x, zero));")
        self.actprec(self.COMMAND)

    def test_the_missing_header_may_be_what_brings_the_half_types(self):
        self.write("__device__ half g(half x) { return x; }", "return x > 0 ? x * x : (float)g(half(0.0f));")
        self.actprec(self.COMMAND)

    def test_macros_that_the_file_defines_are_not_tried(self):
        names = [f"M{number}" for number in range(70)]
        self.write("".join(f"#define {name} 1\n" for name in names) + f"#if {' && '.join(names)}\n#endif")
        self.actprec(self.COMMAND)

    def test_too_many_settings_to_try(self):
        self.write("#if " + " && ".join(f"M{number}" for number in range(70)) + "\n#endif")
        self.refused(self.COMMAND, "config.h was not found", "over 200 settings")


class Refusals(Case):
    def test_libraries_that_are_not_imitated(self):
        for code in "jax.nn.gelu(x)", "jnp.tanh(x)", "np.exp(x)", "tf.nn.gelu(x)", "keras.ops.exp(x)", "mx.exp(x)":
            self.refused("--fn gelu --impl", "actprec.sweep", more=[code])

    def test_exp_of_a_float_in_no_known_language(self):
        self.refused("--def exp(x) --impl", "ambiguous", more=["float f(float x) { return exp(x); }"])

    def test_python_with_any_line_ends(self):
        for end in "\n", "\r\n", "\r":
            (self.folder / "k.py").write_bytes(end.join(["import torch", "def f(x):  # a note", "  return x.relu()", ""]).encode())
            self.actprec("--fn relu --fmt bf16 --source k.py:f --max-ulp 0")

    def test_tritons_square_root_flushes_a_subnormal(self):
        command = "table --def sqrt(x) --fmt bf16 --compute fp32 --approx worst --range 1e-39:1.1e-39 --impl"
        for code, is_zero in ("tl.sqrt(x.to(tl.float32))", True), ("sqrt_approx(x)", False):
            self.assertEqual(float(self.actprec(command, code).stdout.splitlines()[1].split(",")[1]) == 0, is_zero)

    def test_code_alone_is_its_own_definition(self):
        row = self.row("--fmt fp16 --order value --compute native --impl log(1+exp(x))")
        self.assertEqual(row["classes"]["spurious_nonfinite"]["ranges"], [[11.09375, 65504]])


main()

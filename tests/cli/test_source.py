"""--source with C, C++ and CUDA files, and --caller. A kernel must agree with the emulation of the same code."""
import json
import os
import signal
import socket
import struct
import subprocess
import time

from harness import PROGRAM, Case, main

THOROUGH = int(os.environ.get("ACTPREC_EFFORT", "1")) > 1

C = """
#include <stddef.h>
#include <stdint.h>
#define N 4
#define n n_is_a_macro
float missing(float);
float unrelated(float x) { return missing(x); }
inline float square(float x) { return x <= 0 ? 0 : x * x; }
static double wide(double x) { return x <= 0 ? 0 : x * x; }
static float leaky(float x, float slope) { return x > 0 ? x : slope * x; }
static float reglu(float x, float u) { return (x > 0 ? x : 0) * u; }
static float lopsided(float x, float u) { return x - 2 * u; }
void forward(const float *restrict x, float *restrict y, size_t k) { while (k--) y[k] = square(x[k]); }
void backward(const int k, float *y, const float *x) { forward(x, y, k); }
void in_place(float *y, unsigned k) { while (k--) y[k] = square(y[k]); }
void gated(long k, float *y, const float *x, const float *u) { while (k--) y[k] = lopsided(x[k], u[k]); }
void bytes(const uint8_t *x, uint8_t *y, int k) { while (k--) y[k] = x[k] ^ 0x80; }
void skips_last(const uint8_t *x, uint8_t *y, int k) { bytes(x, y, k - 1); }
uint16_t negate(uint16_t bits) { return bits ^ 0x8000; }
typedef float four __attribute__((vector_size(16)));
four halve(four x) { return x * 0.5f; }
float three(float a, float b, float c) { return a + b + c; }
"""

CXX = """
namespace k {
struct Tag {};
template <class T> T square(const T &x, const Tag &) { return x <= 0 ? 0 : x * x; }
struct Square { float operator()(float x) const { return square(x, {}); } };
float overloaded(float x) { return square(x, {}); }
double overloaded(double x) { return -1; }
template <class T> void row(T *y, const T *x, int n) noexcept { while (n--) y[n] = square(x[n], {}); }
}
"""

CUDA = """
#include <cuda_bf16.h>
#include <cuda_runtime.h>
template <class T> __device__ __forceinline__ T silu(const T &x) { return x * hrcp(T(1) + hexp(-x)); }
__device__ half2 paired(half2 x) { return __hmul2(x, h2rcp(__hadd2(__float2half2_rn(1), h2exp(__hneg2(x))))); }
__global__ void kernel(half *y, const half *x, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
#if __CUDA_ARCH__ >= 530
    if (i < n) y[i] = silu(x[i]);
#endif
}
void launch(half *y, const half *x, int n) { kernel<<<dim3(n / 256 + 1), 256>>>(y, x, n); cudaDeviceSynchronize(); }
__device__ float guessed(float x) { return __shfl_xor_sync(~0u, x, 1); }
"""


def figures(row):
    return {key: row[key] for key in ("inputs", "ulp", "classes")}


class Source(Case):
    def setUp(self):
        super().setUp()
        for name, text in ("k.c", C), ("k.cpp", CXX), ("k.cu", CUDA):
            (self.folder / name).write_text(text)
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.environment["TMPDIR"] = str(self.scratch)

    def tearDown(self):
        self.assertEqual(list(self.scratch.iterdir()), [])

    def assertAgrees(self, line, emulation, *sources):
        want = figures(self.row(f"{line} --order value {emulation}"))
        for source in sources:
            with self.subTest(source):
                self.assertEqual(figures(self.row(line, "--source", source)), want)

    def assertExact(self, line, *sources):
        self.assertAgrees(line, "--compute exact", *sources)

    def test_the_compiler_finds_a_c_signature(self):
        self.assertExact("--fn sqrelu --fmt e5m2", "k.c:square", "k.c:wide", "k.c:forward", "k.c:backward",
                         "k.c:in_place")
        self.assertExact("--def x/2 --fmt e4m3", "k.c:halve")

    def test_bit_patterns_are_those_of_the_formats(self):
        self.assertExact("--def=-x --fmt e4m3", "k.c:bytes")  # one result is the first filler, 0xff
        self.assertExact("--def=-x --fmt bf16 --range 1:4", "k.c:negate")
        self.refused("--def=-x --fmt fp16,bf16 --source k.c:negate", "both fp16 and bf16")
        self.refused("--def=-x --fmt e4m3 --source k.c:negate", "uint16_t", "8 bits")
        self.refused("--def=-x --fmt e4m3 --source k.c:skips_last", "wrote no result at x = -256", status=3)

    def test_two_inputs(self):
        self.assertExact("--def x-2*u --fmt e3m2", "k.c:lopsided", "k.c:gated")
        self.assertAgrees("--fn reglu --fmt fp32 --samples 300", "--compute fp32", "k.c:reglu")
        for up in "x", "-1.5":
            self.assertExact(f"--def x-2*u --up={up} --fmt e3m2", "k.c:lopsided")
        self.refused("--fn leaky_relu --source k.c:leaky", "two inputs", "write the call")
        self.refused("--fn reglu --fmt e4m3 --source k.c:square", "--up")

    def test_a_call_gives_the_other_parameters(self):
        self.assertExact("--fn leaky_relu:alpha=0.25 --fmt e4m3", "k.c:leaky(x, 0.25f)")
        self.refused("--fn relu --source 'k.c:negate(x)'", "integer")

    def test_cxx(self):
        self.assertExact("--fn sqrelu --fmt e5m2", "k.cpp:k::square<double>", "k.cpp:k::Square", "k.cpp:k::row<float>",
                         "k.cpp:k::overloaded(x)")
        self.refused("--fn relu --source k.cpp:k::overloaded", "overloaded name")

    def test_cuda_rounds_each_step_to_its_type(self):
        steps = "--impl 'x*(1/(1+exp(-x)))' --compute native"
        self.assertAgrees("--fn silu --fmt fp16", steps, "k.cu:paired", "k.cu:kernel")
        self.assertAgrees("--fn silu --fmt bf16", steps, "k.cu:silu<__nv_bfloat16>")
        self.refused("--fn silu --fmt bf16 --source 'k.cu:silu<half>'", "half", "bf16")
        self.refused("--fn silu --source k.cu:guessed", "__shfl_xor_sync")

    def test_intrinsics_are_correctly_rounded(self):
        if not THOROUGH:
            self.skipTest("it compiles 32 times; make verify runs it")
        (self.folder / "empty.cu").write_text("")
        names = "exp", "exp2", "log", "log2", "sin", "cos", "tanh", "sqrt", "rsqrt", "rint", "floor"
        functions = {name: f"{name}(x)" for name in names}
        for name, definition in (functions | {"rcp": "1/x", "exp10": "10^x", "log10": "log(x)/log(10)"}).items():
            for fmt, cast in ("fp16", "half"), ("bf16", "nv_bfloat16"):
                row = self.row(f"--def {definition} --fmt {fmt} --range=-1e4:1e4 --source 'empty.cu:h{name}({cast}(x))'")
                self.assertEqual((row["ulp"]["misrounded"], name, fmt), (0, name, fmt))
        for call, definition in ("__expf", "exp"), ("__logf", "log"), ("__tanhf", "tanh"), ("rsqrtf", "rsqrt"):
            row = self.row(f"--def {definition}(x) --fmt fp32 --range 0.5:4 --source 'empty.cu:{call}(x)'")
            self.assertEqual((row["ulp"]["misrounded"], call), (0, call))

    def test_a_fused_multiply_add_rounds_once(self):
        # Half of the products are ties, which the tiny term must break, though a double cannot hold the sum.
        (self.folder / "f.cu").write_text("nv_bfloat16 f(nv_bfloat16 x) { return __hfma(x, 1.5f, 0x1p-100f); }")
        self.assertExact("--def x*1.5+2^-100 --fmt bf16 --range 1:4", "f.cu:f")

    def test_a_suite_gates_a_file_with_no_build_step(self):
        (self.folder / "my suite/in clude").mkdir(parents=True)
        header = self.folder / "my suite/in clude/slope.h"
        header.write_text("#define SLOPE 0\n")
        (self.folder / "my suite/a 'b';.c").write_text("#include <slope.h>\nfloat f(float x) { return x > 0 ? x : "
                                                         "x * SLOPE * ON; }")
        check = {"name": "relu", "fn": "relu", "fmt": "e4m3", "source": "a 'b';.c:f", "cflags": "'-Iin clude' -DON=1"}
        (self.folder / "my suite/s.json").write_text(json.dumps({"baseline": "b.json", "checks": [check]}))
        self.actprec("check 'my suite/s.json' --update")
        self.actprec("check 'my suite/s.json'")
        header.write_text("#define SLOPE 0.5f\n")
        self.assertIn("-DON=1", self.actprec("check 'my suite/s.json'", status=1).stdout)

    def test_bad_input_names_its_cause(self):
        (self.folder / "bad.c").write_text("#warning first\nfloat f(float x) { return not_declared(x); }\n")
        (self.folder / "k.rs").write_text("")
        with open(self.folder / "big.c", "wb") as big:
            big.truncate(17 << 20)
        for source, *words in (("bad.c:f", "bad.c:2", "not_declared"), ("k.c:absent", "absent"), ("k.c", "FILE:NAME"),
                               ("k.c:three", "one or two scalars"), ("k.c:unrelated", "missing"), ("none.c:f", "none.c"),
                               ("k.rs:f", ".cu"), ("big.c:f", "16 MiB"), ("k.c:square --cflags \"'\"", "quote"),
                               ("k.c:square --cflags '$(false)'", "$(false)"), ("k.c:square --compute fp32", "--compute")):
            with self.subTest(source):
                self.assertNotIn(str(self.scratch), self.refused(f"--fn relu --fmt e4m3 --source {source}", *words))

    def test_a_compiled_kernel_has_no_steps_to_explain(self):
        self.refused("explain --fn relu --fmt fp16 --at 1 --source k.c:square", "--impl")

    def test_a_failing_environment(self):
        for env, words in ({"CC": "no-such-cc"}, "$CC"), ({"TMPDIR": "absent"}, "TMPDIR"):
            self.assertIn(words, self.actprec("--fn relu --source k.c:square", env=env, status=3).stderr)
        slow = {"CC": "sh -c 'sleep 100'"}
        self.assertIn("--timeout", self.actprec("--fn relu --source k.c:f --timeout 0.1", env=slow, status=3).stderr)

    def wait_until(self, condition):
        for _ in range(2000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it did not happen")

    def test_the_folder_is_removed_after_a_signal(self):
        slow = self.environment | {"CC": "sh -c 'touch \"$TMPDIR/compiling\"; sleep 100'"}
        for ending in signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen([PROGRAM, "--fn=relu", "--source=k.c:f"], cwd=self.folder, env=slow) as program:
                self.wait_until(lambda: list(self.scratch.glob("*/compiling")))
                program.send_signal(ending)
                self.assertEqual(program.wait(), -ending)
            if ending == signal.SIGKILL:
                self.wait_until(lambda: not list(self.scratch.iterdir()))
            self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_caller_answers_over_its_socket(self):
        ours, theirs = socket.socketpair()
        words = [PROGRAM, "--def=x-2*u", "--fmt=e2m1", "--json", f"--caller={theirs.fileno()}:mine"]
        with subprocess.Popen(words, pass_fds=[theirs.fileno()], stdout=subprocess.PIPE) as program, ours:
            theirs.close()
            with ours.makefile("rb") as requests:
                for line in requests:
                    *names, n, arity = line.split()
                    self.assertEqual((names, arity), ([b"value", b"e2m1", b"e2m1"], b"2"))
                    pairs = struct.iter_unpack("<2f", requests.read(8 * int(n)))
                    ours.sendall(b"".join(struct.pack("<f", x - 2 * u) for x, u in pairs))
            (row,) = json.load(program.stdout)["results"]
        self.assertEqual((row["inputs"], row["ulp"]["misrounded"]), (256, 0))
        self.refused("--fn relu --caller 0:mine", "socket")


main()

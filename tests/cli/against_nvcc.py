"""The host's stand-ins for CUDA's headers agree with nvcc, which compiles without a GPU."""
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, Case, main

HEADERS = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
EXPRESSIONS = ["exp(h)", "expf(h)", "tanh(h)", "sqrt(h)", "fabs(h)", "h * 2.0f", "2 * h", "h + 1.0", "h > 0", "h > 0.0f",
               "h * h", "-h", "(double)h", "float(int(h))", "fmaxf(h, 0.0f)", "hexp(h)", "__hmax(h, T(0.0f))", "h ? h : h",
               "pow(h, 2)", "T(1) / (T(1) + hexp(-h))", "static_cast<float>(h) * 2"]


class StandIns(Case):
    def nvcc(self, *words):
        return subprocess.run(["nvcc", "-arch=sm_80", *words], cwd=self.folder, capture_output=True, text=True)

    def test_the_same_expressions_compile(self):
        for kind in "__half", "__nv_bfloat16":
            functions = [f"__device__ float f{i}(T h) {{ return {text}; }}" for i, text in enumerate(EXPRESSIONS)]
            (self.folder / "k.cu").write_text(f"{HEADERS}typedef {kind} T;\n" + "\n".join(functions) + "\n")
            messages = self.nvcc("-ptx", "k.cu").stderr
            for i, text in enumerate(EXPRESSIONS):
                done = subprocess.run([PROGRAM, "table", "--fn", "relu", "--fmt", "e4m3", "--source", f"k.cu:f{i}"],
                                      cwd=self.folder, capture_output=True, text=True)
                self.assertEqual(done.returncode == 2, f"k.cu({i + 4}): error" in messages, f"{kind}: {text}\n{done.stderr}")

    def test_conversions_to_integers(self):
        """The toolkit defines them for the host too, so they can be run."""
        functions = [f"__host__ __device__ double f{i}(__half h) {{ return ({kind})h; }}"
                     for i, kind in enumerate(["int", "unsigned", "short", "unsigned char"])]
        (self.folder / "k.cu").write_text(HEADERS + "#include <cstdio>\n" + "\n".join(functions) + """
            int main() { for (float x; scanf("%f", &x) == 1;) printf("%a %a %a %a\\n", f0(x), f1(x), f2(x), f3(x)); }\n""")
        self.assertEqual(self.nvcc("k.cu", "-o", "real").returncode, 0)
        for i in range(len(functions)):
            table = self.actprec(f"table --def x --in fp16 --fmt fp32 --source k.cu:f{i}").stdout.splitlines()[1:]
            inputs, results = zip(*(line.split(",")[:2] for line in table))
            real = self.run_command(["./real"], stdin="\n".join(inputs)).stdout.splitlines()
            self.assertEqual([float(y) for y in results], [float.fromhex(line.split()[i]) for line in real])

    def test_powf_goes_through_a_logarithm(self):
        (self.folder / "k.cu").write_text("__device__ float f(float x) { return __powf(x, 2.0f); }\n"
                                          "__global__ void k(float *x) { *x = f(*x); }\n")
        self.nvcc("-ptx", "k.cu")
        self.assertIn("lg2.approx", (self.folder / "k.ptx").read_text())
        row = self.row("--def x*x --fmt fp16 --range -2:-1 --source k.cu:f")
        self.assertEqual(row["classes"]["spurious_nonfinite"]["count"], 1025)

    def test_the_toolkits_own_headers_do_no_harm(self):
        (self.folder / "k.cu").write_text(HEADERS + """#include <cooperative_groups.h>
            #include <cub/cub.cuh>
            #include <cuda/std/limits>
            __global__ void k() { cooperative_groups::this_thread_block().sync(); }
            __device__ __half f(__half h) { return __hmax(h, __half(0)); }\n""")
        include = Path(shutil.which("nvcc")).resolve().parents[1] / "include"
        for flags, env in ([f"--cflags=-I{include} -I{include}/cccl"], {}), ([], {"CPATH": f"{include}:{include}/cccl"}):
            self.actprec("--fn relu --fmt fp16 --source k.cu:f --max-ulp 0", *flags, env=env)


main()

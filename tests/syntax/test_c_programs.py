"""Random C, C++ and CUDA means to actprec what it means to the compiler, on every fp16 input."""
import ctypes
import subprocess

from harness import PROGRAM, Case, main
from programs import EFFORT, FIRST_SEED, C, CFragment, Cxx, disagreements, table_columns

# actprec rounds each function correctly, and a maths library need not. Rounding twice differs once in 2^29 times.
CORRECTLY_ROUNDED = "".join(f"#define {name}f(a) ((float){name}((double)(float)(a)))\n"
                            for name in ("exp", "tanh", "erf", "log1p"))
PRELUDE = f"#include <math.h>\n#define powf(a, n) ((float)pow((double)(float)(a), n))\n#define __device__\n#define __forceinline__ inline\n{CORRECTLY_ROUNDED}"
# A double's exp is not quite correctly rounded either, and cancellation can bring its last bit into view.
MAY_DIFFER = 60


class RandomPrograms(Case):
    def check(self, dialect, count, compiler, ending):
        writers = {f"f{seed}": dialect(seed) for seed in range(FIRST_SEED, FIRST_SEED + count * EFFORT)}
        programs = {name: writer.program(name) for name, writer in writers.items()}
        loops = "".join(f"EXPORT void run_{name}(float *a, int n) {{ for (int i = 0; i < n; i++) a[i] = {name}(a[i]); }}\n"
                        for name in programs)
        prelude = '#include <algorithm>\n#include <cmath>\n#define EXPORT extern "C"\n' if ending == "cc" else "#define EXPORT\n"
        (self.folder / f"all.{ending}").write_text(prelude + PRELUDE + "".join(programs.values()) + loops)
        self.shell(f"{compiler} -w -ffp-contract=off -fno-builtin -shared -fPIC all.{ending} -o all.so -lm")
        library = ctypes.CDLL(str(self.folder / "all.so"))
        refusals = []
        for name, writer in writers.items():
            text = getattr(writer, "pasted", programs[name])
            done = subprocess.run([PROGRAM, "table", "--def", "0*x", "--in", "fp16", "--fmt", "fp32", "--threads", "1",
                                   "--impl", text], capture_output=True, text=True)
            if done.returncode == 2 and "^" in done.stderr:
                refusals.append(done.stderr)
                continue
            self.assertEqual(done.returncode, 0, text + done.stderr)
            inputs, emulated = table_columns(done.stdout)
            real = (ctypes.c_float * len(inputs))(*inputs)
            library[f"run_{name}"](real, len(inputs))
            wrong = disagreements(inputs, emulated, real)
            with self.subTest(name):
                self.assertLessEqual(len(wrong), MAY_DIFFER * (" exp(" in text.replace("(exp(", " exp(")),
                                     f"\n{text}\nx, emulated, real: {wrong[::len(wrong) // 3 + 1]}")
        self.assertLessEqual(len(refusals), len(writers) // 5, "".join(refusals))

    def test_c(self):
        self.check(C, 7, "cc -std=gnu11", "c")

    def test_cxx_and_cuda(self):
        self.check(Cxx, 5, "c++", "cc")

    def test_loose_statements(self):
        self.check(CFragment, 3, "cc -std=gnu11", "c")


main()

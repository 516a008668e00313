"""--kernel, --array-kernel, --kernel-type, --exec and --timeout."""
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import PROGRAM, Case, main

SOURCES = ["--kernel ./k.so:one", "--array-kernel k.so:many", "--exec ./k"]
BUILT = {}
GLIBC_LOADER = os.environ.get("ACTPREC_PLATFORM") not in ("musl", "posix")


def figures(row):
    return {key: row[key] for key in ("format", "inputs", "ulp", "max_abs_error", "classes", "special")}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Kernels(Case):
    def setUp(self):
        super().setUp()
        if not BUILT:
            shutil.copy(Path(__file__).with_name("kernels.c"), self.folder / "k.c")
            self.shell("cc -fno-builtin -shared -fPIC k.c -o k.so -lm && cc -fno-builtin k.c -o k -lm")
            BUILT.update({name: (self.folder / name).read_bytes() for name in ("k.so", "k")})
        for name, content in BUILT.items():
            (self.folder / name).write_bytes(content)
            (self.folder / name).chmod(0o755)

    def fails(self, source, *words, status=3):
        return self.refused(f"--fn sqrelu --fmt e4m3 --threads 3 {source}", *words, status=status)

    def test_each_source_agrees_with_the_emulation_of_the_same_code(self):
        for inputs in "--fmt e2m1,e4m3fnuz,fp16", "--fmt bf16 --in fp32 --range 1:1.3":
            want = [figures(row) for row in self.rows(f"--fn sqrelu {inputs} --order value --compute fp32")]
            for source, threads in zip(SOURCES * 2, [1, 3] * 3):
                with self.subTest(inputs=inputs, source=source, threads=threads):
                    rows = self.rows(f"--fn sqrelu {inputs} {source} --threads {threads}")
                    self.assertEqual([figures(row) for row in rows], want)
                    self.assertEqual({(row["compute"], row["order"]) for row in rows}, {("external", "value")})

    def test_a_table_holds_the_kernels_results(self):
        for source in SOURCES:
            lines = self.actprec(f"table --fn relu --fmt e2m1 --range 1.5:2 {source}").stdout.splitlines()
            self.assertEqual(lines[1:], ["1.5,2,1.5,1", "2,4,2,2"])

    def test_the_c_librarys_square_root_is_correctly_rounded(self):
        row = self.row("--def sqrt(x) --fmt fp32 --range 1:1.01 --kernel libm.so.6:sqrtf")
        self.assertEqual((row["ulp"]["measured"], row["ulp"]["misrounded"]), (int(0.01 * 2**23) + 1, 0))

    def test_a_kernel_cannot_disturb_the_report(self):
        want = figures(self.row("--fn silu --fmt e4m3 --kernel k.so:one"))
        for name in "chatter", "round_up":
            self.assertEqual(figures(self.row(f"--fn silu --fmt e4m3 --kernel k.so:{name}")), want)

    def test_a_library_calls_its_own_functions(self):
        if b"__asan_init" in Path(PROGRAM).read_bytes():
            self.skipTest("the sanitizers forbid deep binding")
        if not GLIBC_LOADER:
            self.skipTest("only glibc binds deeply")
        self.assertEqual(self.row("--fn sqrelu --fmt e4m3 --kernel k.so:through_own_cbrtf")["ulp"]["misrounded"], 0)

    def test_what_cannot_be_called_is_bad_input(self):
        (self.folder / "k.txt").write_text("not a library")
        for source, *words in [("--kernel ./none.so:one", "none.so"), ("--kernel k.txt:one", "k.txt"),
                               ("--array-kernel ./k.so:absent", "absent", "extern"), ("--kernel k.so", "LIB:SYMBOL"),
                               ("--kernel k.so:", "LIB:SYMBOL"), ("--kernel k.so:one --kernel-type int", "'int'", "bits"),
                               ("--exec cat --kernel-type bits", "--kernel-type"), ("--cflags=-O3", "--cflags"),
                               ("--kernel k.so:one --kernel-type half --fmt bf16", "half", "bf16"),
                               ("--kernel k.so:tanhf", "does not define"), ("--exec ' '", "empty"),
                               ("--kernel k.so:one --exec cat", "--kernel", "--exec"),
                               ("--exec cat --timeout 0", "--timeout", "'0'"), ("--timeout 5", "--timeout"),
                               ("--exec cat --order value,grad", "one order"), ("--exec cat --impl stable", "--impl")]:
            with self.subTest(source):
                self.fails(source, *words, status=2)
        if GLIBC_LOADER:
            self.fails("--kernel k.so:table", "variable", status=2)

    def test_each_element_type(self):
        want = figures(self.row("--fn relu --fmt fp16 --order value --compute exact"))
        for source in ("--kernel k.so:relu_double --kernel-type double", "--kernel k.so:relu_bits --kernel-type bits",
                       "--array-kernel k.so:many_relu_bits --kernel-type bits",
                       "--array-kernel k.so:many_relu_bits --kernel-type half"):
            with self.subTest(source):
                self.assertEqual(figures(self.row(f"--fn relu --fmt fp16 {source}")), want)

    def test_a_double_is_rounded_once(self):
        row = self.row("--def x+2^-8+2^-40 --fmt bf16 --range 1:1.9 --kernel k.so:past_tie --kernel-type double")
        self.assertEqual((row["ulp"]["measured"], row["ulp"]["misrounded"]), (116, 0))

    def test_a_kernel_that_returns_its_inputs_has_the_wrong_signature(self):
        self.refused("--fn sqrelu --fmt bf16 --kernel k.so:same --baseline b --update", "signature", "--kernel-type")
        self.assertFalse((self.folder / "b").exists())
        self.assertEqual(self.row("--def x --fmt e4m3 --kernel k.so:same")["ulp"]["max"], 0)
        # Of e2m1's 16 values, four are above 1.5 and five above 1.
        self.assertEqual(self.row("--def min(x,1.5) --fmt e2m1 --kernel k.so:same")["ulp"]["misrounded"], 4)
        self.refused("--def min(x,1) --fmt e2m1 --kernel k.so:same", "signature")
        # Squaring changes neither 0 nor 1, and the kernel changes the inputs outside the range.
        self.assertEqual(self.row("--def 2*x --fmt e2m1 --range 1:1 --kernel k.so:one")["ulp"]["misrounded"], 1)

    def test_a_failing_kernel_names_the_input(self):
        self.fails("--kernel k.so:crash", "signal 6", "at x = 3.25,", "8 inputs from 2 to 3.75")
        self.fails("--kernel k.so:quit", "exited with status 0", "at x = -1.5,")
        self.fails("--kernel k.so:hang --timeout 0.5", "--timeout", "at x = 2.5,", "from 2 to 3.75")
        self.fails("--array-kernel k.so:many_crash", "signal 6", "from 2 to 3.75")
        self.fails("--array-kernel k.so:whole_vectors", "wrote no result at x = -448")

    def test_a_kernel_may_overwrite_its_inputs(self):
        row = self.row("--fn sqrelu --fmt e4m3 --threads 1 --array-kernel k.so:spoils_inputs")
        self.assertEqual((row["ulp"]["misrounded"], row["classes"]["spurious_nonfinite"]["ranges"]), (1, [[3, 3]]))
        self.fails("--array-kernel k.so:spoils_and_crashes", "signal 6", "from 2 to 3.75")

    def test_a_failure_leaves_the_old_output(self):
        (self.folder / "out").write_text("old")
        self.actprec("table --fn relu --fmt e4m3 --kernel k.so:quit -o out", status=3)
        self.assertEqual((self.folder / "out").read_text(), "old")

    def test_a_slow_kernel_is_not_a_silent_one(self):
        self.assertEqual(self.row("--fn sqrelu --fmt e4m3 --range 1:1.9 --kernel k.so:slow --timeout 0.6")["inputs"], 8)

    def test_a_command_may_read_all_its_input_first(self):
        row = self.row("--def x --fmt fp32 --range 1:1.3 --threads 3 --exec 'cat > all; cat all'")
        self.assertEqual(row["ulp"]["max"], 0)
        self.assertEqual((self.folder / "all").stat().st_size, 4 * (row["inputs"] + 3))

    def test_a_failing_command_is_described(self):
        self.fails("--exec 'head -c 42'", "after 10 results", "at x = -192,", "from -240 to -128")
        self.fails("--exec 'exit 7'", "status 7", "after 0 results")
        self.fails("--exec ./no-such-program", "status 127")
        self.fails("--exec 'cat; exit 1'", "status 1", "all 255 results")
        self.fails("--exec 'echo ready; cat'", "more than the 255 results")
        self.fails("--exec yes", "more than the 255 results")
        self.fails("--exec 'sleep 100' --timeout 0.2", "silent for 0.2 s")
        self.fails("--exec 'cat; sleep 100' --timeout 0.5", "did not exit")
        self.refused("--fn relu --fmt fp32 --exec 'head -c 4'", "after 1 result", status=3)

    def assert_ends(self, pid):
        for _ in range(1000):
            if not is_running(pid):
                return
            time.sleep(0.01)
        self.fail(f"process {pid} lives on")

    def test_no_child_outlives_the_program(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a child would inherit SIG_IGN from a background job
        for source in ["--kernel", "k.so:hang"], ["--exec", "sleep 100 & echo hanging $! >&2; wait"]:
            for ending in signal.SIGINT, signal.SIGKILL:
                with subprocess.Popen([PROGRAM, "--fn=relu", "--fmt=e4m3", *source], cwd=self.folder, text=True,
                                      stderr=subprocess.PIPE) as program:
                    child = int(program.stderr.readline().split()[1])
                    self.assertTrue(is_running(child))
                    program.send_signal(ending)
                    self.assertEqual(program.wait(), -ending)
                    self.assert_ends(child)

    def test_what_a_command_leaves_running_is_ended(self):
        done = self.actprec("--fn relu --fmt e4m3 --exec 'sleep 100 & echo $! >&2; cat'")
        self.assert_ends(int(done.stderr))


main()

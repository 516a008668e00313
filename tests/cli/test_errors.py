"""Bad input, limits, and a failing environment."""
import os
import resource
import signal
import subprocess
import time

from harness import PROGRAM, Case, main

SANITIZED = "sanitize" in PROGRAM


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120) if SANITIZED else (20, 20))
    if not SANITIZED:  # the sanitizers reserve terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class BadInput(Case):
    def test_each_names_the_option_the_text_and_a_remedy(self):
        for options, *words in (
                ("", "--fn", "--help"), ("--fn sqrleu", "--fn", "sqrleu", "'sqrelu'"), ("gelu", "--fn gelu"),
                ("tabel", "'table'"), ("--fn relu --def x", "--impl"), ("--fn relu,", "--fn"),
                ("--fn relu --fmt bf61", "--fmt", "'bf16'"), ("--fn relu --fmt bf16:sta", "'sat'"),
                ("--fn relu --fmt bf16:up:rtz", "bf16:up:rtz", "two rounding modes"),
                ("--fn relu --fmt ieee_e9m30", "ieee_e9m30", "<= 8"), ("--fn relu --fmt e8m0", "scales"),
                ("--fn relu --range 3:1", "--range", "3:1"), ("--fn relu --range nan:1", "LO:HI"),
                ("--fn relu --fmt e4m3 --range 500:600", "--range", "500:600", "448"),
                ("--fn relu --dist normal:0,0", "--dist", "normal:0,0"), ("--fn relu --dist uniform:2,1", "uniform:2,1"),
                ("--fn relu --dist norm:0,1", "'normal'"), ("--fn relu --dist student:3,1", "NU,MEAN,SCALE"),
                ("--fn relu --risk 1", "--risk"), ("--fn relu --threads 0", "--threads"), ("--fn relu --threads -2", "-2"),
                ("--fn softplus:beta=0", "beta=0", "above 0"), ("--fn squareplus:b=-1", "b=-1"),
                ("--fn squareplus:c=1", "squareplus", "Choose from: b"), ("--fn relu:a=1", "no parameters"),
                ("--fn relu --bogus", "--bogus"), ("--fn relu --fmt", "needs a value"), ("--fn relu --at 1", "--at"),
                ("--fn relu --json --csv", "--json"), ("--fn relu bf16", "'bf16'"), ("--fn relu --order grade", "'grad'"),
                ("--fn relu --compute eagre", "'eager'"), ("--fn relu --impl stabel", "'stable'"),
                ("--fn relu --impl y", "gradient formulas"), ("--fn relu --impl 'expp(x)'", "'exp'"),
                ("--fn relu --impl 'max(x)'", "2 arguments"), ("--fn relu --impl '0<x<6'", "do not chain"),
                ("--fn relu --impl 'x//2'", "'/'"), ("--fn relu --impl 'x+1/0'", "no real value"),
                ("--fn relu --order value --grad-impl 'y+'", "--grad-impl"), ("--fn relu --order grad_up", "grad_up"),
                ("--def 't=tanh(u); 1.5'", "--def", "binding"), ("--def 't=v; x*u'", "--def", "binding"),
                ("--fn relu --up x", "--up"), ("--fn relu --shard 3/2", "--shard", "3/2"),
                ("table --fn relu,gelu --fmt bf16", "one row"), ("table --fn swiglu --fmt e4m3", "--up"),
                ("explain --fn relu --fmt e4m3", "--at"), ("explain --fn relu --fmt e4m3 --at 1000", "448"),
                ("list --fn gelu --emit rust", "torch"), ("list --fn gelu --impl nothing", "nothing")):
            with self.subTest(options):
                self.refused(options, *words)

    def test_a_caret_marks_the_place(self):
        self.assertIn("\n    max(x,0)*$2\n             ^\n", self.refused("--fn relu --impl 'max(x,0)*$2'"))

    def test_every_command_has_help_with_an_example(self):
        for command in "table list explain inputs plot report check merge tensor compare depth".split():
            self.assertIn(f"Example:\n  actprec {command}", self.actprec(f"{command} --help").stdout)
        self.assertRegex(self.actprec("--version").stdout, r"^actprec \d+\.\d+\.\d+\n$")


class Limits(Case):
    def sweep(self, formula, status=0, option="--def"):
        function = ["--fn", "relu"] if option == "--impl" else []
        return self.actprec("--fmt e2m1 --compute fp32 --threads 2 --json", *function, option, formula, status=status,
                            preexec_fn=capped)

    def test_nesting(self):
        for opening, closing in (("(", ")"), ("-", ""), ("tanh(", ")"), ("1^", ""), ("x>0?x:", "")):
            self.sweep(opening * 200 + "x" + closing * 200)
            self.assertIn("200", self.sweep(opening * 201 + "x" + closing * 201, 2).stderr)
        self.sweep("(" * 30000 + "x" + ")" * 30000, 2)

    def test_length(self):
        self.sweep("x" + "+x" * 32767 + " ")
        self.sweep("x" + "*x" * 32767, option="--impl")
        self.sweep("t=x;" + "t=t*t;" * 10000 + "x")
        self.assertIn("64 KiB", self.sweep("x" + "+x" * 32768, 2).stderr)

    def test_constants(self):
        self.sweep("x*2^100000*2^-100000")
        self.sweep("x+0e999999999999")
        for constant in ("9^9^9^9^9", "1e99999999999999999999", "2^100001", "0x1p-100001", "exp(1e6)", "1e-40000"):
            self.assertIn("2^100000", self.sweep(f"x*{constant}", 2).stderr)


class Environment(Case):
    def test_a_failed_write_exits_3(self):
        self.shell("actprec --fn relu --fmt e4m3 > /dev/full || test $? = 3")
        self.refused("table --fn relu --fmt fp32 -o /dev/full", "/dev/full", status=3)
        self.refused("--fn relu --fmt fp32 -o absent/out.json", "absent/out.json", status=3)

    def test_a_full_disk_leaves_the_old_file(self):
        (self.folder / "out.csv").write_text("old")
        self.actprec("table --fn relu --fmt bf16 -o out.csv", status=3,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual([(p.name, p.read_text()) for p in self.folder.iterdir()], [("out.csv", "old")])

    def test_links_pipes_and_modes_are_kept(self):
        self.shell("echo old > real; chmod 600 real; ln -s real link; actprec --version -o link; test -L link;"
                   "grep -q actprec real; test $(stat -c %a real) = 600;"
                   "mkfifo pipe; actprec --version -o pipe & grep -q actprec pipe; wait; test -p pipe")

    def test_a_closed_pipe_ends_quietly(self):
        done = self.shell("{ actprec table --fn relu --fmt fp32 || test $? = 141; } | head -n 1")
        self.assertEqual((done.stdout, done.stderr), ("x,computed,correct,ulp\n", ""))

    def test_an_interrupt_leaves_no_file(self):
        with subprocess.Popen([PROGRAM, *"--fn gelu --fmt fp32 --engine mpfr -o out.txt".split()], cwd=self.folder,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            while not os.listdir(self.folder) and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
        self.assertEqual((process.returncode, os.listdir(self.folder)), (-signal.SIGINT, []))


main()

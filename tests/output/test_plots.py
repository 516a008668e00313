"""actprec plot. The figures are read from the script that .gp writes, and checked against mathematics."""
import math
import re
import struct
import xml.etree.ElementTree as ElementTree

import harness

KINDS = ("error", "function", "saturation")
ONE_ROW = "--order value --compute fp32"
HOSTILE = "a`touch run`\"1'; system('touch run') #@x <b>&_^{\\n$(touch run).txt"


def normal_above(x):
    return math.erfc(x / math.sqrt(2)) / 2


class Plots(harness.Case):
    def script(self, options):
        self.actprec(f"plot {options} -o plot.gp")
        return (self.folder / "plot.gp").read_text()

    def series(self, options):
        """Each series as its lines of true values: x and y, or a box's two corners."""
        blocks = re.findall(r"<< END\n(.*?)END\n", self.script(options), re.S)
        return [[tuple(map(float, words[len(words) // 2:])) for words in map(str.split, block.splitlines()) if words]
                for block in blocks]

    def texts(self, options, *more):
        self.actprec(f"plot {options} -o plot.svg", *more)
        picture = ElementTree.parse(self.folder / "plot.svg")
        return ["".join(text.itertext()).strip() for text in picture.iter("{http://www.w3.org/2000/svg}text")]

    def fake_gnuplot(self, body):
        program = self.folder / "bin/gnuplot"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{body}\n")
        program.chmod(0o755)
        return {"PATH": f"{program.parent}:{self.environment['PATH']}"}

    def test_the_ending_picks_the_type(self):
        for name, start in (("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml"), ("a.gp", b"# ")):
            self.actprec(f"plot --fn sqrelu --fmt e4m3 -o {name}")
            self.assertTrue((self.folder / name).read_bytes().startswith(start), name)

    def test_the_script_draws_the_same_picture_without_a_warning(self):
        for kind in KINDS:
            self.script(f"--fn sqrelu --fmt fp8 --kind {kind}")
            self.actprec(f"plot --fn sqrelu --fmt fp8 --kind {kind} -o plot.svg")
            drawn = self.run_command(["gnuplot", "-d", "plot.gp"])
            self.assertEqual((drawn.stdout, drawn.stderr), ((self.folder / "plot.svg").read_text(), ""))

    def test_the_terminal_gets_100_columns(self):
        for kind in KINDS:
            text = self.actprec(f"plot --fn sqrelu --fmt e4m3 --kind {kind}").stdout
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
            self.assertIn("overflow", text)
            self.assertGreater(text.count("*"), 30)

    def test_a_picture_names_its_rows_and_its_command(self):
        texts = self.texts("--fn sqrelu --fmt e4m3 --order value")
        for wanted in ("e4m3 value: up to 0.5 ULP", "fp32 arithmetic", "every step in the format", "overflow",
                       "actprec plot --fn sqrelu --fmt e4m3 --order value"):
            self.assertIn(wanted, texts)

    def test_one_bad_input_among_millions_is_seen(self):
        bad = 1 + 1234567 * 2**-23
        formula = f"where(x=={bad.hex()},x+100*2^-23,x)"
        line, dots = self.series(f"--def x --impl '{formula}' --fmt fp32 --range 1:2 {ONE_ROW}")
        (peak,) = [point for point in line if point[1] > 0]
        self.assertClose(peak[0], bad, 1e-8)
        self.assertEqual(peak[1], 100)
        self.assertEqual(dots, [peak])

    def test_a_wide_format_makes_a_small_file(self):
        self.actprec(f"plot --fn relu --fmt fp32 {ONE_ROW} -o plot.svg")
        self.assertLess((self.folder / "plot.svg").stat().st_size, 2e6)

    def test_spurious_results_get_bands(self):
        texts = self.texts(f"--def x --impl 'where(x>100,1/(x-x),where(x<-100,0*x,x))' --fmt fp16 {ONE_ROW}")
        self.assertLessEqual({"spurious inf or NaN", "spurious zero"}, set(texts))
        self.assertNotIn("overflow", texts)

    def test_only_a_narrow_range_is_linear(self):
        self.assertIn("x", self.texts("--fn relu --fmt fp16 --range -8:8"))
        self.assertIn("x (signed log)", self.texts("--fn relu --fmt fp16"))

    def test_degenerate_rows_are_drawn(self):
        for options, title in (("--fn relu --fmt e4m3", "no error"),
                               ("--fn relu --fmt fp32 --range 3:3", "no error"),
                               ("--fn relu --fmt e4m3 --range 0:0", "no error"),
                               ("--fn relu --fmt fp32 --range 1e-45:1e-43", "no error"),
                               ("--fn sqrelu --fmt e4m3 --range 30:inf", "no result to measure"),
                               ("--def 'sqrt(-1-x*x)' --fmt e2m1", "no result to measure")):
            self.assertTrue(any(title in text for text in self.texts(f"{options} {ONE_ROW}")), options)
            self.assertIn("exact", self.texts(f"{options} {ONE_ROW} --kind function"))
        self.assertIn("e4m3: overflows at every scale", self.texts("--def 1000+x*x --fmt e4m3 --kind saturation"))

    def test_the_staircase_lies_over_the_exact_curve(self):
        options = f"--fn sqrelu --fmt fp16 --range 1:300 {ONE_ROW} --kind function"
        exact, steps = self.series(options)
        for x, y in exact:
            self.assertClose(y, x * x)
        self.assertGreater(len(steps), 500)
        for (left, y), (right, _) in zip(steps[::2], steps[1::2]):
            x = struct.unpack("e", struct.pack("e", (left + right) / 2))[0]
            self.assertClose(y, struct.unpack("e", struct.pack("e", x * x))[0])
        self.assertLessEqual({"65504", "overflow"}, set(self.texts(options)))

    def test_a_real_kernel_is_drawn(self):
        _, steps = self.series("--fn relu --fmt e4m3 --range -4:-1 --exec cat --kind function")
        self.assertEqual((steps[0][1], steps[-1][1]), (-4, -1))

    def test_saturation_follows_the_normal_distribution(self):
        # In e4m3, inputs from 21 round to 22, whose square overflows. Those up to 1/32 square to at most 2^-10, which
        # ties to zero; the next input is 1/32 + 1/256.
        overflow, underflow, ((safe, risk),) = self.series(f"--fn sqrelu --fmt e4m3 {ONE_ROW} --kind saturation")
        for sigma, chance in overflow:
            self.assertClose(chance, normal_above(21 / sigma), 1e-4, 1e-290)
        for sigma, chance in underflow:
            self.assertClose(chance, 0.5 - normal_above((1 / 32 + 1 / 512) / sigma), 1e-4)
        self.assertClose(normal_above(21 / safe), risk, 1e-4)
        self.assertEqual(risk, 1e-6)

    def test_saturation_rescales_the_users_data(self):
        data = [0, 0, -3, 0.5, 2, 10]
        (self.folder / "x.txt").write_text("\n".join(map(str, data)))
        overflow, _, ((safe, _),) = self.series(f"--fn sqrelu --fmt e4m3 {ONE_ROW} --kind saturation --data x.txt")
        self.assertClose(safe, math.sqrt(464) / 10, 1e-3)
        for factor, share in overflow:
            bounds = [sum(x * factor * slack > math.sqrt(464) for x in data) / 6 for slack in (0.999, 1.001)]
            self.assertTrue(bounds[0] - 1e-4 <= share <= bounds[1] + 1e-4, (factor, share))

    def test_a_window_ends_at_one_percent_and_at_the_risk(self):
        # (1/32 + 1/512) / 0.025069 and 21 / 4.7534; for ReLU the inputs give out: 2^-10 / 0.025069 and 464 / 4.8916.
        texts = self.texts("--fn sqrelu,relu --fmt e4m3 --order value --kind saturation")
        self.assertLessEqual({"e4m3: 1.32 to 4.42", "e4m3: 0.039 to 94.9*"}, set(texts))

    def test_a_map_shows_where_pairs_overflow(self):
        # e2m3 has 64 values, so each pair has a cell of its own; products from 7.75 overflow.
        fine, overflow = self.series(f"--def x*u --fmt e2m3 {ONE_ROW}")
        values = [sign * (m / 8 if e == 0 else (1 + m / 8) * 2**(e - 1))
                  for sign in (-1, 1) for e in range(4) for m in range(8)]
        for x in values:
            for u in values:
                boxes = overflow if abs(x * u) >= 7.75 else fine
                self.assertTrue(any(x0 <= x <= x1 and u0 <= u <= u1 for x0, u0, x1, u1 in boxes), (x, u))

    def test_users_text_stays_text(self):
        (self.folder / HOSTILE).write_text("1\n-2\n3\n")
        command = "".join(self.texts("--def 'where(x<1,x^2,x)' --fmt e4m3", "--data", HOSTILE))
        for part in ("where(x<1,x^2,x)", "a`touch", "run`\"1'", "#@x", "<b>&_^{\\n$(touch"):
            self.assertIn(part, command)
        self.actprec("plot --fn relu --fmt e4m3", "-o", HOSTILE + ".png")
        self.assertTrue((self.folder / (HOSTILE + ".png")).exists())
        self.assertFalse((self.folder / "run").exists())

    def test_a_start_up_file_changes_nothing(self):
        (self.folder / ".gnuplot").write_text("this is no command\n")
        self.assertEqual(self.actprec("plot --fn relu --fmt e4m3", env={"HOME": str(self.folder)}).stderr, "")

    def test_without_gnuplot_only_the_script_is_written(self):
        nothing = {"PATH": str(self.folder)}
        for line in ("plot --fn relu -o a.png", "plot --fn relu", "report -o a.html"):
            self.assertIn("gnuplot-nox", self.actprec(line, status=3, env=nothing).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.actprec("plot --fn relu --fmt e4m3 -o a.gp", env=nothing)

    def test_a_failing_gnuplot_leaves_the_old_file(self):
        late = "if grep -q multiplot; then echo partial; echo 'no such terminal' >&2; exit 1; fi; echo 5.4"
        for body, message in ((late, "no such terminal"), ("kill -9 $$", "Killed"), ("exit 0", "without a message")):
            for line in ("plot --fn relu --fmt e4m3 -o old.png", "report --fn relu --fmt e4m3 -o old.html"):
                old = self.folder / line.split()[-1]
                old.write_text("old")
                self.assertIn(message, self.actprec(line, status=3, env=self.fake_gnuplot(body)).stderr)
                self.assertEqual(old.read_text(), "old")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"bin", "old.png", "old.html"})

    def test_what_cannot_be_drawn_is_refused(self):
        self.refused("plot --fn relu -o a.jpg", "a.jpg", ".png")
        self.refused("plot --fn relu --kind saturaton", "--kind", "saturation")
        self.refused("plot --fn relu --kind saturation --range 0:1", "--range")
        self.refused("plot --fn swiglu --fmt e4m3 --kind function", "--up")
        self.refused("plot --fn swiglu --fmt fp32", "--in")
        self.refused("plot --fn all --fmt all,e2m1,e2m3", "256")
        self.assertEqual(list(self.folder.iterdir()), [])


harness.main()

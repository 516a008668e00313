"""The sweep's figures, against mathematics and an independent count in Python."""
import csv
import io
import json
import math
import os
import pty
import struct
import subprocess
from fractions import Fraction
from statistics import NormalDist

from harness import PROGRAM, ROOT, Case, main


def tail(z):
    return math.erfc(z / math.sqrt(2)) / 2


def to_half(value):
    try:
        return struct.unpack("e", struct.pack("e", value))[0]
    except OverflowError:
        return math.inf


HALVES = sorted(v for v in struct.unpack("65536e", struct.pack("65536H", *range(65536))) if math.isfinite(v))


def half_spacing(r):
    return 2.0 ** (max(math.frexp(r)[1] - 1 if r else -14, -14) - 10)


class Figures(Case):
    def test_squared_relu_in_fp16_matches_a_count_in_python(self):
        # A square of a half is exact in a double, so Python's own rounding is the reference.
        squares = [(x, max(x, 0) ** 2) for x in HALVES]
        errors = [(abs(to_half(r) - r) / half_spacing(r), x) for x, r in squares if to_half(r) < math.inf]
        row = self.row("--fn sqrelu --fmt fp16 --order value --compute native --dist normal:0,100")
        self.assertEqual((row["inputs"], row["ulp"]["measured"], row["ulp"]["misrounded"]), (63488, len(errors), 0))
        self.assertEqual(row["ulp"]["max"], 0.5)
        self.assertEqual(row["ulp"]["max_at"], min(x for e, x in errors if e == 0.5))
        self.assertClose(row["ulp"]["mean"], math.fsum(e for e, _ in errors) / len(errors))
        zeros = [x for x, r in squares if to_half(r) == 0]
        self.assertEqual(row["classes"]["zero"]["ranges"], [[-65504, zeros[-1]]])
        self.assertEqual(row["classes"]["underflow_zero"]["count"], sum(x > 0 for x in zeros))
        overflow = row["classes"]["overflow"]
        self.assertEqual((overflow["ranges"], overflow["became"]["inf"]), ([[256, 65504]], 8192))
        self.assertClose(overflow["thresholds"][0], math.sqrt(65520), 1e-12)
        self.assertClose(overflow["probability"], tail(2.559375))
        self.assertClose(overflow["probability_given_positive"], 2 * tail(2.559375))
        self.assertClose(overflow["safe_scale"], 2.559375 / NormalDist().inv_cdf(1 - 1e-6))

    def test_the_weighted_mean_of_fp32_matches_a_sum_in_python(self):
        # The density changes by a factor of e^2 across these 4,001 inputs, and the error grows along them.
        step, deviation = 2.0 ** -23, 1000 * 2.0 ** -23
        row = self.row(f"--def x --impl 'x+(x-1.5)' --fmt fp32 --order value --range 1.5:{1.5 + 4000 * step!r}",
                       "--dist", f"normal:1.5,{deviation!r}")
        weights = [tail((k - 0.5) / 1000) - tail((k + 0.5) / 1000) for k in range(4001)]
        self.assertClose(row["ulp"]["weighted_mean"], sum(k * w for k, w in enumerate(weights)) / sum(weights), 1e-3)

    def test_ties_between_equal_rational_errors_go_to_the_lowest_input(self):
        exact = [(x, Fraction(x) / 100) for x in HALVES if x < 0]
        errors = [(abs(Fraction(to_half(float(r))) - r) / Fraction(half_spacing(float(r))), -x) for x, r in exact if x <= -1]
        row = self.row("--fn leaky_relu --fmt fp16 --order value --compute exact --range -inf:-1")
        self.assertEqual(row["ulp"]["max_at"], -max(errors)[1])

    def test_all_of_fp32(self):
        row = self.row("--fn relu6 --fmt fp32 --order value")
        self.assertEqual((row["inputs"], row["ulp"]["misrounded"], row["ulp"]["max"]), (2 ** 32 - 2 ** 24, 0, 0))
        self.assertEqual(row["classes"]["zero"]["count"], 2 ** 31 - 2 ** 23 + 1)
        self.assertEqual(row["classes"]["subnormal"]["ranges"], [[2.0 ** -149, 2.0 ** -126 - 2.0 ** -149]])

    def test_rows_nest_and_repeats_are_dropped(self):
        rows = self.rows("--fn ReLU2,swish --fmt torch.float8_e4m3fn:SAT,fp32 --range 1:1.001")
        self.assertEqual([(r["function"], r["format"], r["input"], r["order"], r["compute"]) for r in rows[:6]], [
            ("sqrelu", "e4m3:sat", "e4m3", "value", "e4m3:sat"), ("sqrelu", "e4m3:sat", "e4m3", "value", "fp32"),
            ("sqrelu", "e4m3:sat", "e4m3", "grad", "e4m3:sat"), ("sqrelu", "e4m3:sat", "e4m3", "grad", "fp32"),
            ("sqrelu", "fp32", "fp32", "value", "fp32"), ("sqrelu", "fp32", "fp32", "grad", "fp32")])
        self.assertEqual([r["function"] for r in rows[6:]], ["silu"] * 6)

    def test_specials_stand_beside_the_limits(self):
        row = self.row("--fn silu --fmt bf16 --order value --compute fp32")
        self.assertEqual(row["special"], [{"x": "inf", "computed": "inf", "limit": "inf"},
                                          {"x": "-inf", "computed": "nan", "limit": 0},
                                          {"x": "nan", "computed": "nan", "limit": "nan"}])
        self.assertEqual(self.row("--fn elu:alpha=2 --fmt fp16 --order value --compute exact")["special"][1]["limit"], -2)
        self.assertEqual(self.row("--fn silu --fmt e2m1 --order value --compute exact")["special"], [])

    def test_figures_that_do_not_exist_are_null(self):
        row = self.row("--fn sqrelu --fmt e4m3 --order value --compute exact --range 100:inf")
        self.assertEqual([row["ulp"][k] for k in ("max", "max_at", "mean", "weighted_mean")], [None] * 4)
        self.assertEqual((row["classes"]["overflow"]["thresholds"], row["classes"]["overflow"]["safe_scale"]), ([], None))

    def test_a_bounded_overflow_has_two_thresholds_and_a_least_scale(self):
        row = self.row("--def '500-(x-4)^2' --fmt e4m3 --order value --compute exact --range -10:20")
        self.assertEqual([round(t, 9) for t in row["classes"]["overflow"]["thresholds"]], [-2, 10])
        row = self.row("--def 'where(x==8,1000,0)' --fmt e4m3 --order value --compute exact --dist normal:1,1e-4")
        self.assertClose(row["classes"]["overflow"]["safe_scale"], 7.75 / (1 + 1e-4 * NormalDist().inv_cdf(1 - 1e-6)))

    def test_overflow_given_positive_at_a_lone_zero_and_in_a_far_tail(self):
        def given_positive(options):
            return self.row(f"{options} --compute exact")["classes"]["overflow"]["probability_given_positive"]

        # Of x > 0, only the reals that round to zero, up to 2^-11, have the gradient 100.
        self.assertClose(given_positive("--fn elu:alpha=100 --fmt e2m1 --in e4m3fnuz --order grad --dist uniform:-30,30"),
                         2 ** -11 / 30)
        self.assertClose(given_positive("--fn sqrelu --fmt e4m3 --order value --dist laplace:-600,1"), math.exp(-21))
        self.assertIsNone(given_positive("--fn sqrelu --fmt e4m3 --order value --dist laplace:-730,1"))

    def test_the_chance_of_landing_on_a_kink(self):
        kinks = self.row("--fn relu6 --fmt e4m3 --order grad --compute fp32 --dist normal:0,4")["kinks"]
        self.assertEqual(sorted(kinks["at"]), [0, 6])
        self.assertClose(kinks["probability"], 1 - 2 * tail(2 ** -10 / 4) + tail(5.75 / 4) - tail(6.25 / 4))
        self.assertEqual(self.row("--fn sqrelu --fmt e4m3 --order grad --compute fp32")["kinks"]["at"], [])

    def test_table(self):
        self.assertEqual(self.actprec("table --fn sqrelu --fmt e4m3 --range 18:22").stdout,
                         "x,computed,correct,ulp\n18,320,320,0.125\n20,384,384,0.5\n22,nan,nan,\n")

    def test_bands_add_up_to_the_row(self):
        for options, parts in (("", None), ("--range -8:8", 16)):
            row = self.row(f"--fn gelu --fmt bf16 --order value --compute fp32 --by-range {options}")
            bands = row["by_range"]
            self.assertEqual(sum(b["inputs"] for b in bands), row["inputs"])
            self.assertEqual(sum(b["classes"]["zero"]["count"] for b in bands), row["classes"]["zero"]["count"])
            self.assertClose(max(b["ulp"]["max"] for b in bands), row["ulp"]["max"])
            if parts:
                self.assertEqual([b["range"][0] for b in bands], list(range(-8, 8)))
            else:
                self.assertLess(len(bands), 30)

    def test_a_gate_changes_no_figure_of_a_row(self):
        options = "--def '-max(x,0)' --fmt bf16,e4m3 --compute fp32 --by-range"
        gated = [{key: value for key, value in row.items() if key not in ("check", "passed")}
                 for row in self.rows(f"{options} --max-ulp 1")]
        self.assertEqual(repr(gated), repr(self.rows(options)))  # repr tells -0.0 from 0

    def test_csv_columns_stay_where_the_first_release_had_them(self):
        (self.folder / "x.csv").write_text("0.5,2\n3,4\n")
        for command, header in json.loads((ROOT / "tests/cli/schema1/csv_headers.json").read_text()).items():
            released = header.split(",")
            columns = next(csv.reader(io.StringIO(self.actprec(command, "--csv").stdout)))
            self.assertEqual(columns[:len(released)], released, command)

    def test_csv_holds_the_json_figures_and_keeps_formulas_text(self):
        options = "--def '-max(x,0)' --fmt e4m3 --order value --compute fp32"
        (line,) = csv.DictReader(io.StringIO(self.actprec(options, "--csv").stdout))
        self.assertEqual(float(line["classes.zero.probability"]), self.row(options)["classes"]["zero"]["probability"])
        self.assertEqual((line["function"], line["classes.zero.ranges"]), ("'-max(x,0)", "-448:0"))


class SeveralInputs(Case):
    def test_reglu_pairs_match_a_count_in_python(self):
        values = [s * v for v in (0, 0.5, 1, 1.5, 2, 3, 4, 6) for s in (1, -1)]
        products = [max(x, 0) * u for x in values for u in values]
        row = self.row("--fn reglu --fmt e2m1 --order value --compute fp32")
        self.assertEqual((row["inputs"], row["exhaustive"]), (256, True))
        self.assertEqual(row["classes"]["overflow"]["count"], sum(abs(p) >= 7 for p in products))
        self.assertEqual(row["classes"]["zero"]["count"], sum(abs(p) <= 0.25 for p in products))
        self.assertEqual(row["classes"]["overflow"]["least_equal_magnitude"], 3)

    def test_the_safe_scale_of_pairs_reaches_the_risk(self):
        options = "--fn swiglu --fmt e4m3 --order value --compute fp32"
        scale = self.row(options)["classes"]["overflow"]["safe_scale"]
        self.assertClose(self.row(f"{options} --dist normal:0,{scale!r}")["classes"]["overflow"]["probability"], 1e-6)

    def test_tied_reglu_is_squared_relu(self):
        for tied, plain in zip(self.rows("--fn reglu --up x --fmt e4m3,fp16"), self.rows("--fn sqrelu --fmt e4m3,fp16")):
            self.assertEqual((tied["ulp"], tied["classes"]), (plain["ulp"], plain["classes"]))

    def test_a_fixed_up_and_its_gradient(self):
        self.assertIn("\n3,7.5,7.5,0\n", self.actprec("table --fn reglu --up 2.5 --fmt e4m3").stdout)
        self.assertIn("\n3,3,3,0\n", self.actprec("table --fn reglu --up 2.5 --fmt e4m3 --order grad_up").stdout)

    def test_samples_follow_the_distribution_and_the_seed(self):
        options = "--fn reglu --fmt fp32 --order value --samples 4000"
        row = self.row(options)
        self.assertEqual((row["inputs"], row["exhaustive"]), (4000, False))
        self.assertClose(row["classes"]["zero"]["probability"], 0.5, 0, 4 * 0.5 / math.sqrt(4000))
        self.assertEqual(row, self.row(options, "--threads", "3"))
        self.assertIn("200 drawn", self.actprec("--fn swiglu --fmt fp32 --samples 200").stdout)
        self.assertNotEqual(row["ulp"], self.row(options, "--seed", "1")["ulp"])


class Report(Case):
    def test_every_report_fits_100_columns(self):
        for options in ("--fn all --fmt fp8,e2m1", "--fn gelu_tanh --impl all --fmt fp8,e3m2,e2m3,e2m1,e4m3fnuz,e5m2fnuz",
                        "--fn swiglu --fmt fp8", "--fn mish --fmt bf16 --by-range", "list", "list --fn all", "--help"):
            text = self.actprec(options).stdout
            self.assertLessEqual(max(map(len, text.splitlines())), 100, options)
            self.assertNotIn("\033", text)

    def on_terminal(self, **environment):
        main_end, program_end = pty.openpty()
        subprocess.run([PROGRAM, "--fn", "relu", "--fmt", "e2m1", "--order", "value"], stdout=program_end, check=True,
                       env=self.environment | {"TERM": "xterm", "NO_COLOR": ""} | environment)
        text = os.read(main_end, 1 << 16)
        os.close(main_end)
        os.close(program_end)
        return text

    def test_colour_only_on_a_terminal_that_wants_it(self):
        self.assertIn(b"\033[", self.on_terminal())
        self.assertNotIn(b"\033[", self.on_terminal(NO_COLOR="1"))


main()

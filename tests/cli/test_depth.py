"""actprec depth, against Gaussian moments and the table of every input."""
import csv
import math

from harness import Case, main


def tail(z):
    return math.erfc(z / math.sqrt(2)) / 2


class Signal(Case):
    def test_relu_halves_with_gain_1_and_holds_with_gain_2(self):
        fading = self.row("depth --fn relu --fmt bf16 --layers 30 --gain 1")
        for number, layer in enumerate(fading["layers"], 1):
            self.assertClose(layer["mean_square"], 2.0**-number, 1e-3)
        self.assertClose(fading["steady_gain"], 2, 1e-4)
        self.assertClose(fading["steady_slope"], 1, 1e-4)
        text = self.actprec("depth --fn relu --fmt bf16 --layers 30").stdout
        for words in ("Holds", "initialisation", "without normalisation"):
            self.assertIn(words, text)

    def test_squared_relu_has_no_stable_gain(self):
        # q becomes 1.5 (gain q)^2.
        row = self.row("depth --fn sqrelu --fmt fp16 --layers 5")
        self.assertClose(row["steady_gain"], math.sqrt(2 / 3), 1e-4)
        self.assertClose(row["least_slope"], 2, 1e-2)
        self.assertClose(row["layers"][1]["mean_square"], 216, 1e-3)
        self.assertEqual(row["first_unsafe_layer"], 4)
        self.assertClose(row["layers"][3]["overflow_probability"], tail(256 / math.sqrt(2 * 279936)), 1e-3)
        self.assertIn("No gain is stable", self.actprec("depth --fn sqrelu --fmt fp16 --layers 5").stdout)
        self.assertNotIn("No gain is stable", self.actprec("depth --fn tanh --fmt fp16 --layers 5").stdout)

    def test_a_vanished_signal_is_exactly_zero(self):
        # With gain 1/2, q is (3/8)^(2^L - 1): its root passes 2^-9 at layer 4, and 2^-24 at layer 6.
        rows = self.rows("depth --fn sqrelu --fmt e4m3,fp16 --layers 12 --gain 0.5")
        self.assertEqual([row["first_vanished_layer"] for row in rows], [4, 6])
        for row in rows:
            self.assertEqual([row["layers"][-1][k] for k in ("sigma", "mean_square", "zero_probability")], [0, 0, 1])

    def test_a_layer_is_the_weighted_table(self):
        for options in ("--fn gelu --fmt e4m3 --compute native", "--fn sqrelu --fmt e5m2 --in e4m3 --compute fp32"):
            lines = list(csv.DictReader(self.actprec(f"table {options}").stdout.splitlines()))
            x, y = ([float(line[k]) for line in lines] for k in ("x", "computed"))
            edges = [-math.inf, *((a + b) / 2 for a, b in zip(x, x[1:])), math.inf]
            weights = [tail((a + 1) / 90) - tail((b + 1) / 90) for a, b in zip(edges, edges[1:])]
            finite = [(w, v) for w, v in zip(weights, y) if math.isfinite(v)]
            (layer,) = self.row(f"depth {options} --layers 1 --gain 8100 --bias -1")["layers"]
            self.assertClose(layer["mean_square"], sum(w * v * v for w, v in finite) / sum(w for w, _ in finite))
            self.assertClose(layer["zero_probability"], sum(w for w, v in finite if v == 0))
            self.assertClose(layer["input_overflow_probability"], tail(465 / 90) + tail(463 / 90))

    def test_wide_inputs_keep_their_accuracy_however_narrow_the_signal(self):
        for gain, bias in ((2, 0), (0.25, -2), (1e-4, 1), (1e-9, 3.001), (1e-30, 3)):
            (layer,) = self.row(f"depth --fn relu --fmt ieee_e4m20 --layers 1 --gain {gain} --bias {bias}")["layers"]
            z = bias / math.sqrt(gain)
            density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
            self.assertClose(layer["mean_square"], gain * ((1 + z * z) * tail(-z) + z * density), 2e-6)
            self.assertClose(layer["zero_probability"], tail(z), 2e-6)

    def test_fp32(self):
        (layer,) = self.row("depth --fn relu --fmt fp32 --layers 1 --gain 3")["layers"]
        self.assertClose(layer["mean_square"], 1.5, 1e-6)

    def test_inputs_that_overflow_are_reported_where_the_result_cannot(self):
        line = "depth --fn relu --fmt e4m3 --layers 20 --gain 4"
        self.assertIsNone(self.row(line)["first_unsafe_layer"])
        self.assertIn("The inputs overflow at layer 13", self.actprec(line).stdout)

    def test_no_figures_follow_a_layer_without_a_finite_result(self):
        line = "depth --fn sqrelu --fmt fp16 --layers 2 --bias 1000"
        first, second = self.row(line)["layers"]
        self.assertEqual((first["overflow_probability"], first["mean_square"], second["sigma"]), (1, None, None))
        self.assertIn("Overflows at layer 1", self.actprec(f"{line} --plot none.svg").stdout)

    def test_threads_and_engines_agree(self):
        line = "depth --fn silu --fmt fp8 --layers 3 --json"
        self.assertEqual(self.actprec(f"{line} --threads 1").stdout,
                         self.actprec(f"{line} --threads 3 --engine mpfr").stdout)

    def test_dead_units(self):
        # With two weights and one sample, the input is Laplace.
        row = self.row("depth --fn relu --fmt e4m3 --layers 1 --bias -1 --fan-in 2 --samples 1")
        self.assertClose(row["dead_share"], 1 - math.exp(-1) / 2)


class Usage(Case):
    def test_bad_input(self):
        for line, *words in (("", "--layers"), ("--layers 0", "--layers", "'0'"), ("--layers 10001", "10000"),
                             ("--layers 2 --gain 0", "--gain"), ("--layers 2 --gain inf", "--gain"),
                             ("--layers 2 --bias low", "--bias", "low"), ("--layers 2 --fan-in 3", "--samples"),
                             ("--layers 2 --compute fp32,native", "one arithmetic")):
            with self.subTest(line):
                self.refused(f"depth --fn relu --fmt e4m3 {line}", *words)
        self.refused("depth --fn swiglu --fmt e4m3 --layers 2", "--up")

    def test_csv_has_every_layer_and_text_fits_the_page(self):
        line = "depth --fn relu,sqrelu --fmt e5m2 --layers 300"
        self.assertEqual(len(self.actprec(f"{line} --csv").stdout.splitlines()), 601)
        text = self.actprec(line).stdout.splitlines()
        self.assertLess(len(text), 100)
        self.assertLessEqual(max(map(len, text)), 100)

    def test_the_picture_has_a_panel_for_each_format(self):
        self.actprec("depth --fn relu,sqrelu --fmt fp8 --layers 8 --plot depth.svg")
        for words in ("e4m3", "e5m2", "sqrelu", "overflows"):
            self.assertIn(words, (self.folder / "depth.svg").read_text())


main()

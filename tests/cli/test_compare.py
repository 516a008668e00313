"""actprec compare, against closed forms and a plain search in doubles."""
import math

from harness import Case, main

PLAIN = {
    "relu": lambda x: max(x, 0),
    "elu": lambda x: x if x > 0 else math.expm1(x),
    "gelu": lambda x: x * math.erfc(-x / math.sqrt(2)) / 2,
    "gelu_tanh": lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "quick_gelu": lambda x: x / (1 + math.exp(-1.702 * x)),
    "silu": lambda x: x / (1 + math.exp(-x)),
    "mish": lambda x: x * math.tanh(math.log1p(math.exp(x))),
    "hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "softsign": lambda x: x / (1 + abs(x)),
    "tanh": math.tanh,
}


def largest_gap(a, b, lo, hi):
    """Zooms in on the best point of a grid."""
    for _ in range(4):
        step = (hi - lo) / 2000
        gap, x = max((abs(a(x) - b(x)), x) for x in (lo + i * step for i in range(2001)))
        lo, hi = max(lo, x - step), min(hi, x + step)
    return gap


class Difference(Case):
    def test_every_pair_agrees_with_a_plain_search(self):
        names = list(PLAIN)
        for a, b in ((a, b) for i, a in enumerate(names) for b in names[:i]):
            with self.subTest(a=a, b=b):
                row = self.row(f"compare {a} {b} --range -7.3:9.1")
                self.assertClose(row["max_abs_difference"], largest_gap(PLAIN[a], PLAIN[b], -7.3, 9.1), 1e-9)
                self.assertClose(abs(PLAIN[a](row["at"]) - PLAIN[b](row["at"])), row["max_abs_difference"], 1e-9)
                self.assertClose(row["bound"], row["max_abs_difference"], 1e-9)

    def test_softplus_exceeds_relu_by_ln_2_over_beta(self):
        for beta in (0.5, 4, 1e9):
            row = self.row(f"compare softplus:beta={beta} relu")
            self.assertClose(row["max_abs_difference"], math.log(2) / beta, 1e-14)
            self.assertEqual(row["at"], 0)

    def test_a_smooth_peak_is_placed_and_the_lower_twin_is_named(self):
        # (relu - gelu)' = 0 where the normal tail equals x times the density.
        x = -self.row("compare relu gelu --range -inf:inf")["at"]
        self.assertClose(math.erfc(x / math.sqrt(2)) / 2, x * math.exp(-x * x / 2) / math.sqrt(2 * math.pi), 1e-12)

    def test_a_difference_far_below_the_values_keeps_its_digits(self):
        self.assertClose(self.row("compare softplus relu --range 200:300")["max_abs_difference"], math.exp(-200), 1e-12)

    def test_narrow_peaks_kinks_and_jumps_are_found(self):
        for formula, size, at in (("x+2*exp(-(1e6*(x-10.3))^2)", 2, 10.3), ("x+max(0,1-1e6*abs(x-0.7))", 1, 0.7),
                                  ("x+(x<pi)*exp(x-pi)", 1, math.pi)):
            row = self.row("compare", formula, "x")
            self.assertClose(row["max_abs_difference"], size, 1e-8)
            self.assertClose(row["at"], at, 1e-9)

    def test_two_spellings_of_one_function(self):
        self.assertIn("A = B on the whole range", self.actprec("compare relu '(x+abs(x))/2'").stdout)
        row = self.row("compare tanh '2*sigmoid(2*x)-1'")
        self.assertEqual(row["max_abs_difference"], 0)
        self.assertLess(row["bound"], 1e-12)

    def test_a_pole_between_doubles_is_not_passed_off_as_a_maximum(self):
        self.assertEqual(self.row("compare '1/(x-0.1)' x")["bound"], "inf")
        self.assertIn("proved no bound", self.actprec("compare '1/(x-0.1)' x").stdout)


class Fit(Case):
    def test_squareplus_nearest_to_softplus(self):
        row = self.row("compare squareplus softplus --fit B")
        b = row["fit"]["b"]
        self.assertClose(b, 1.52382103, 1e-8)
        # At the best b, the shortfall at zero equals the excess further out.
        excess = largest_gap(lambda x: (x + math.sqrt(x * x + b)) / 2, lambda x: math.log1p(math.exp(x)), 2, 9)
        self.assertClose(math.log(2) - math.sqrt(b) / 2, excess, 1e-10)
        self.assertClose(row["max_abs_difference"], excess, 1e-10)

    def test_squareplus_above_softplus(self):
        row = self.row("compare squareplus softplus --fit b --above")
        self.assertClose(row["fit"]["b"], 4 * math.log(2) ** 2, 1e-10)

    def test_chebyshev_s_best_line_for_a_cubic(self):
        row = self.row("compare 'k*x' 'x^3' --fit k --range -1:1")
        self.assertClose(row["fit"]["k"], 0.75, 1e-10)
        self.assertClose(row["max_abs_difference"], 0.25, 1e-10)

    def test_above_binds_at_a_tangency_an_end_a_limit_or_one_value(self):
        for line, value in (("'k*x' 'log(x)' --range 0.1:50", 1 / math.e), ("'k*x^2' 'x^4' --range -2:3", 9),
                            ("'k*x^2' '1-exp(-x^2)'", 1), ("'k*x' '3*x'", 3), ("'x^2+k' 'x-5'", -4.75)):
            with self.subTest(line):
                self.assertClose(self.row(f"compare {line} --fit k --above")["fit"]["k"], value, 1e-9)

    def test_other_parameters_keep_their_values(self):
        row = self.row("compare starrelu:s=1 'relu(x)^2-2.5' --fit b")
        self.assertClose(row["fit"]["b"], -2.5, 1e-12)
        self.assertTrue(row["a"].startswith("starrelu:s=1:b=-2."))

    def test_a_fit_may_lie_at_the_end_of_the_domain(self):
        self.assertEqual(self.row("compare squareplus relu --fit b")["fit"], {"b": 0})

    def test_a_value_that_is_one_among_many_is_called_so(self):
        self.assertTrue(self.row("compare leaky_relu softplus --fit alpha")["fit_is_loose"])
        self.assertFalse(self.row("compare squareplus softplus --fit b")["fit_is_loose"])

    def test_a_fit_without_an_answer_is_refused(self):
        self.refused("compare softplus relu --fit beta", "no value is best")
        self.refused("compare softplus relu --fit beta --above", "no least value")
        self.refused("compare leaky_relu softplus --fit alpha --above", "no value of alpha")


class Usage(Case):
    def test_bad_input(self):
        for line, *words in (("gelu", "two functions"), ("gelu-tan relu", "gelu_tanh"), ("relu 'x+'", "B"),
                             ("swiglu relu", "several inputs"), ("gelu relu --above", "--fit"),
                             ("gelu relu --fit b", "no parameters"), ("squareplus relu --fit c", "'c'"),
                             ("squarplus relu --fit b", "squareplus"), ("'2*x' relu --fit k", "not open"),
                             ("gelu relu --range 3:1", "--range", "3:1"), ("'log(x)' x", "log(x)", "--range"),
                             ("softplus:beta=0 relu", "beta"), ("gelu relu --plot a.bmp", "a.bmp")):
            with self.subTest(line):
                self.refused(f"compare {line}", *words)

    def test_the_picture_names_the_peak(self):
        self.actprec("compare gelu gelu_tanh --plot gap.svg")
        self.assertIn("0.000473236", (self.folder / "gap.svg").read_text())


main()

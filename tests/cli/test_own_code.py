"""One's own formulas: pasted code, autograd, failures from the field, explanations and variants."""
import json
import math
import re
import shlex

from harness import ROOT, Case, main

TANH_GELU = "0.5*x*(1+tanh(sqrt(2/pi)*(x+0.044715*x^3)))"


class Formulas(Case):
    def table(self, options, *more):
        lines = self.actprec(f"table {options}", *more).stdout.splitlines()[1:]
        return {float(x): (float(y), float(correct)) for x, y, correct, _ in (line.split(",") for line in lines)}

    def test_pasted_code_means_the_plain_formula(self):
        for plain, *pasted in (
                (TANH_GELU, "0.5 * x * (1.0 + torch.tanh(math.sqrt(2.0 / math.pi) * (x + 0.044715 * torch.pow(x, 3.0))))",
                 "const float k = sqrtf(2.f / M_PI); // scale\nreturn .5f*x*(1.0f+std::tanh(k*(x+4.4715e-2f*powf(x,3))));",
                 "inner = math.sqrt(2 / math.pi) * (x + 0.044715 * x ** 3)  # cubic\nreturn 0.5 * x * (1 + inner.tanh())"),
                ("where(x>0,x,expm1(x))", "x > 0 ? x : expm1f(x)", "x if x > 0 else math.expm1(x)"),
                ("max(x,0)^2", "torch.square(F.relu(x))", "torch.maximum(x, 0)**2", "x.clamp(min=0).pow(2)",
                 "F.relu(X) ** 2", "torch.clip(x, 0, None)**2", "square(fmaxf(x, 0.0f))"),
                ("clamp(x,0,6)", "torch.clip(x, 0, 6)", "torch.clamp(x, max=6, min=0)", "torch.nn.functional.relu6(x)")):
            want = self.actprec("table --fmt e4m3 --def", plain).stdout.replace("-0,", "0,")
            for code in pasted:
                self.assertEqual(self.actprec("table --fmt e4m3 --def", code).stdout.replace("-0,", "0,"), want, code)

    def test_each_arithmetic_rounds_where_it_should(self):
        # In e4m3, 1.7 is 1.75 and 3*1.75 ties to 5; in fp32, 3*1.7 is 5.1, and 7*1.7 - 11 is 0.9 rather than 12 - 11.
        for compute, x, want in (("native", 7, 1), ("eager", 7, 1), ("fp32", 7, 0.875), ("exact", 7, 0.875),
                                 ("native", 10, 7), ("eager", 10, 5), ("fp32", 10, 6)):
            self.assertEqual(self.table(f"--def 'x*1.7-11' --fmt e4m3 --compute {compute}")[x][0], want, compute)

    def test_constants_fold_exactly_and_exponents_are_not_rounded(self):
        self.assertEqual(self.table("--def 'x*(1000-999)' --fmt e4m3")[3][0], 3)
        self.assertTrue(math.isnan(self.table("--def 'x*1000/1000' --fmt e4m3")[3][0]))
        self.assertEqual(self.table("--def 'x^(1/3)' --fmt e4m3:rtz")[64], (4, 4))

    def test_exact_derivatives(self):
        self.assertEqual(self.table("--def 'x^3' --fmt bf16 --order grad --range 3:3"), {3: (27, 27)})
        self.assertEqual(self.table("--def 'x^3' --fmt bf16 --order grad2 --range 3:3"), {3: (18, 18)})
        # Through the saved output: sigmoid'' is s(1-s)(1-2s), which is -3/32 where s is 3/4.
        y, correct = self.table(f"--fn sigmoid --fmt fp32 --order grad2 --range {math.log(3)}:{math.log(3) + 2e-7}").popitem()[1]
        self.assertClose(correct, -3 / 32)
        self.assertClose(y, -3 / 32)

    def test_ties_and_edges_follow_autograd(self):
        for formula, x, want in (("max(x,0)", 0, 0.5), ("relu(x)", 0, 0), ("abs(x)", 0, 0), ("clamp(x,0,6)", 6, 1),
                                 ("x*floor(x)", 2.5, 2), ("bf16(2*x)", 1, 2)):
            self.assertEqual(self.table("--fmt e4m3 --order grad --def", formula)[x], (want, want), formula)
        self.assertEqual(self.table("--fn relu6 --fmt e4m3 --order grad --grad-impl auto")[6], (1, 0))

    def test_another_spelling_of_a_function_has_its_figures(self):
        for name, spelling in (("silu", "x*exp(x)/(1+exp(x))"), ("logsigmoid", "log(sigmoid(x))"),
                               ("tanh", "(exp(x)-exp(-x))/(exp(x)+exp(-x))")):
            options = f"--impl '{spelling}' --grad-impl auto --fmt bf16:rtz --compute fp32"
            for own, known in zip(self.rows(f"--def '{spelling}' {options}"), self.rows(f"--fn {name} {options}")):
                self.assertEqual(own["classes"]["undecided"]["count"], 0, spelling)
                self.assertEqual(own["ulp"]["misrounded"], known["ulp"]["misrounded"], spelling)
                self.assertEqual(own["classes"]["zero"], known["classes"]["zero"], spelling)

    def test_no_value_and_no_decision_are_reported_not_guessed(self):
        for row in self.rows("--def 'log(x)' --fmt e4m3 --compute exact"):
            self.assertEqual(row["classes"]["undefined"]["ranges"], [[-448, 0]])
        options = "--def 'sqrt(x)^2-x' --fmt e4m3 --order value --compute exact --range 3:3"
        self.assertEqual(self.row(options)["classes"]["undecided"]["count"], 1)
        self.assertIn("could not be decided for x = 3", " ".join(self.actprec(options).stdout.split()))


class FromTheField(Case):
    def check(self, options, kind, ranges):
        """The class covers the ranges; the report names the ends of each, and its command explains the fault."""
        self.assertEqual(self.row(options)["classes"][kind]["ranges"], ranges)
        text = " ".join(self.actprec(options).stdout.replace("\\\n", "").split())
        named = [(float(a), float(b)) for a, b in re.findall(r"([-+.e\d]+) <= x <= ([-+.e\d]*\d)", text)]
        # A range that reaches the format's end is given by its other end alone.
        named += [(float(a), ranges[-1][1]) for a in re.findall(r"\bx >= ([-+.e\d]*\d)", text)]
        named += [(ranges[0][0], float(b)) for b in re.findall(r"(?<!<= )\bx <= ([-+.e\d]*\d)", text)]
        for lo, hi in ranges:
            self.assertTrue(any(math.isclose(lo, a, rel_tol=1e-3) and math.isclose(hi, b, rel_tol=1e-3) for a, b in named), text)
        command = re.search(r"\$ actprec (explain .*? --at \S+)", text)
        return json.loads(self.actprec(command[1], "--json").stdout)["results"][0]["culprit"] if command else None

    def test_tanh_as_a_quotient_of_exponentials(self):
        # exp overflows fp32 above 88.72, which the argument passes between 10 and 10.0625.
        culprit = self.check("--fn gelu_tanh --fmt bf16 --compute fp32 --order value --impl "
                             "'e=exp(2*sqrt(2/pi)*(x+0.044715*x*x*x)); 0.5*x*(1+(e-1)/(e+1))'",
                             "spurious_nonfinite", [[10.0625, (2 - 2 ** -7) * 2 ** 127]])
        self.assertEqual((culprit["op"], culprit["cause"]), ("exp", "overflow"))

    def test_textbook_softplus_overflows_at_the_logarithm_of_65520(self):
        first = math.ceil(math.log(65520) * 128) / 128
        self.check("--fn softplus --fmt fp16 --compute native --order value --impl 'log(1+exp(x))'",
                   "spurious_nonfinite", [[first, 65504]])

    def test_one_plus_erf_cancels(self):
        # erfc falls below 2^-25 past 5.5426, and gelu below 2^-133 past 13.53.
        options = "--fn gelu --fmt bf16 --compute fp32 --order value --range -14:-1"
        culprit = self.check(options, "spurious_zero", [[-13.5, -5.5625]])
        self.assertEqual((culprit["op"], culprit["cause"]), ("+", "cancellation"))
        self.assertIn("--impl stable does better", self.actprec(options).stdout)

    def test_a_gradient_from_the_saved_output_dies_early(self):
        # sigmoid rounds to 1 from ln(511) = 6.236; its derivative is below 2^-133 from 133 ln 2 = 92.19.
        self.check("--fn sigmoid --fmt bf16 --compute fp32 --order grad --grad-impl 'y*(1-y)' --range 0:inf",
                   "spurious_zero", [[6.25, 92]])

    def test_exp_minus_one_cancels(self):
        # exp rounds to 1 in fp32 from -2^-25 up.
        self.check("--fn elu --fmt bf16 --compute fp32 --order value --impl 'where(x>0,x,exp(x)-1)'",
                   "spurious_zero", [[-2 ** -25, -2 ** -132]])

    def test_a_flushed_intermediate(self):
        # sigmoid is below 2^-126 from -87.34, and x times it from -91.86.
        culprit = self.check("--fn silu --fmt bf16:ftz --compute fp32:ftz --order value --impl 'x*sigmoid(x)'",
                             "spurious_zero", [[-91.5, -87.5]])
        self.assertEqual((culprit["op"], culprit["cause"]), ("sigmoid", "underflow"))

    def test_the_cast_overflows_just_above_464(self):
        self.check("--def x --in fp32 --fmt e4m3 --compute exact --order value --range 463.875:464.125",
                   "overflow", [[464 + 2 ** -15, 464.125]])

    def test_rounding_twice(self):
        options = "--fn sqrelu --in bf16 --fmt e4m3:sat --compute bf16,fp32 --order value"
        twice, once = self.rows(options)
        self.assertEqual((twice["ulp"]["misrounded"] > 0, once["ulp"]["misrounded"]), (True, 0))
        self.assertTrue(0.5 < twice["ulp"]["max"] <= 0.5 + 2 ** -5)
        text = " ".join(self.actprec(options).stdout.split())
        self.assertIn(f"within {twice['ulp']['max']:.3f} ULP", text)
        self.assertIn(f"misrounded inputs {twice['ulp']['misrounded']}", text)

    def test_an_error_across_a_change_of_sign_is_a_distance(self):
        options = "--fn silu --fmt bf16 --compute native --order grad --range -1.4:-1.2"
        row = self.row(options)
        self.assertLess(row["max_abs_error"], 2 ** -8)
        self.assertRegex(" ".join(self.actprec(options).stdout.split()), r"lie within -1\.\d+ <= x <= -1\.\d+")

    def test_autograd_of_tanh_gelu_in_fp16(self):
        # 3x^2 overflows from 147.8 on, and meets a zero.
        self.check(f"--fn gelu_tanh --fmt fp16 --compute eager --order grad --impl '{TANH_GELU}'",
                   "spurious_nonfinite", [[-65504, -147.875], [147.875, 65504]])

    def test_zero_times_infinity_through_an_unused_branch(self):
        self.check("--fn elu --fmt bf16 --compute eager --order grad --impl 'where(x>0,x,exp(x)-1)'",
                   "spurious_nonfinite", [[89, (2 - 2 ** -7) * 2 ** 127]])

    def test_hardswish_overflows_before_it_divides(self):
        self.check("--fn hardswish --fmt bf16 --compute fp32 --order value",
                   "spurious_nonfinite", [[171 * 2 ** 118, (2 - 2 ** -7) * 2 ** 127]])

    def test_pytorch_s_own_gelu(self):
        # The file holds PyTorch 2.10's results on a CPU. The figures are an independent implementation's.
        outputs = f"--outputs {shlex.quote(str(ROOT / 'tests/cli/torch_2_10_cpu.npz'))} --tensor"
        gradient = f"--fn gelu_tanh --fmt bf16 --order grad {outputs} gelu_tanh_grad_bf16"
        largest = (2 - 2 ** -7) * 2 ** 127
        self.check(gradient, "spurious_nonfinite", [[-largest, -2 ** 64], [2 ** 64, largest]])
        self.check(gradient, "spurious_zero", [[-10.375, -5.0625]])
        value = f"--fn gelu --fmt fp16 {outputs} gelu_value_fp16"
        self.check(value, "spurious_zero", [[-5.59765625, -5.546875]])
        ulp = self.row(value)["ulp"]
        self.assertEqual((ulp["misrounded"], ulp["max_at"]), (457, -4.08984375))
        self.assertClose(ulp["max"], 2.043401683100228)

    def test_the_command_for_pairs_leads_to_the_infinity(self):
        text = self.actprec("--fn swiglu --fmt e5m2 --compute fp32 --order value").stdout
        self.assertIn(self.row(re.search(r"\$ actprec (.*)", text)[1])["computed"], ("inf", "-inf"))

    def test_narrow_arithmetic_is_advised_to_widen(self):
        text = self.actprec("--fn gelu --fmt fp16 --compute native --order value").stdout
        self.assertIn("--impl stable with --compute fp32 does better", text)

    def test_relu_in_its_other_spellings(self):
        self.check("--fn relu --impl abs --fmt fp16 --compute native --order value", "spurious_nonfinite", [[32768, 65504]])
        self.assertEqual(self.row("--fn relu --impl mask --fmt fp16 --compute native --order value")["special"][1]["computed"], "nan")


class Explain(Case):
    def test_steps_and_causes(self):
        row = self.row("explain --fn softplus --fmt fp16 --impl 'log(1+exp(x))' --at 12.001")
        self.assertEqual((row["x"], row["computed"], row["correct"]), (12, "inf", 12))
        self.assertEqual([(s["op"], s["text"]) for s in row["steps"]], [("exp", "exp(x)"), ("+", "1+exp(x)"), ("log", "log(1+exp(x))")])
        self.assertClose(row["steps"][0]["exact"], math.exp(12), 1e-15)
        for options, op, cause in (("--def 'sqrt(x)' --at -1", "sqrt", "invalid"), ("--def 'x/3' --at 1", "/", "rounding"),
                                   ("--fn softplus --impl textbook --at -12", "log", "cancellation"),
                                   ("--def 'x*x*1000' --at 1e-4", "*", "underflow"),
                                   ("--def 'where(x>0,x/3,exp(x))' --at 100", "/", "rounding"),
                                   ("--def 'exp(x)' --compute fp32 --at 12", "fp16", "overflow"),
                                   ("--def 'log(exp(x))' --compute eager --at 12", "exp", "overflow")):
            culprit = self.row(f"explain --fmt fp16 {options}")["culprit"]
            self.assertEqual((culprit["op"], culprit["cause"]), (op, cause), options)
        self.assertIsNone(self.row("explain --fn relu --fmt fp16 --at 2")["culprit"])


class Variants(Case):
    def assert_sound(self, rows):
        for row in rows:
            which = (row["function"], row["order"], row["format"])
            self.assertLessEqual(row["ulp"]["max"], 0.6, which)
            for kind in ("spurious_nonfinite", "spurious_zero", "wrong_sign", "undecided"):
                self.assertEqual(row["classes"][kind]["count"], 0, which)

    def test_stable_is_sound_in_the_narrow_formats(self):
        self.assert_sound(self.rows("--fn all --fmt fp8,e4m3fnuz,e5m2fnuz,fp16,bf16 --compute fp32 --impl stable"))

    def test_stable_with_other_parameters(self):
        self.assert_sound(self.rows("--fn starrelu:s=1:b=0,starrelu:s=1:b=1e-5,squareplus:b=0,squareplus:b=1.5,softplus:beta=2"
                                    " --fmt fp16,bf16 --compute fp32 --impl stable"))
        self.assertIn("\n0,nan,0.5,\n", self.actprec("table --fn squareplus:b=0 --fmt e4m3 --order grad").stdout)

    def test_stable_stays_finite_where_fp32_could_overflow(self):
        # starrelu crosses fp32's limit near 1.9505e19 and its gradient near 1.9023e38; selu near 3.2386e38.
        for window in ("1.95e19:1.951e19", "1.902e38:1.903e38", "3.238e38:3.239e38", "3.4028e38:inf", "-inf:-3.4028e38"):
            self.actprec(f"--fn all --fmt fp32 --impl stable --range {window} --fail-on spurious_nonfinite --json")

    def test_all_ranks_the_variants(self):
        options = "--fn softplus --fmt fp16 --order value --compute native --impl all"
        self.assertEqual([row["impl"] for row in self.rows(options)], ["common", "stable", "textbook", "jax"])
        ranking = re.findall(r"^    (common|stable|textbook|jax) ", self.actprec(options).stdout, re.M)
        self.assertEqual((ranking[0], ranking[-1]), ("stable", "textbook"))


main()

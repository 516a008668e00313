"""Types, framework operations, approximate steps and `explain`, against values worked out by hand."""
import math
import struct

from harness import Case, main


def to_half(value):
    return struct.unpack("e", struct.pack("e", value))[0]


def to_float(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Point(Case):
    def explain(self, formula, at, options="--fmt fp16 --compute eager", function="--fn relu"):
        return self.row(f"explain {function} {options} --at={at}", f"--impl={formula}")

    def at(self, formula, x, options="--fmt fp16 --compute eager", function="--fn relu"):
        """What a sweep gives at x; `explain`, which runs the plain emulation, must say the same."""
        table = self.actprec(f"table {function} {options} --range={x}:{x}", f"--impl={formula}").stdout
        swept = float(table.splitlines()[-1].split(",")[1])
        self.assertEqual(str(float(self.explain(formula, x, options, function)["computed"])), str(swept))
        return swept


class Types(Point):
    def test_an_upcast_avoids_the_overflow(self):
        self.assertEqual(self.at("x*x/x", 512), math.inf)
        self.assertEqual(self.at("x.float()*x/x", 512), 512)

    def test_a_format_name_only_rounds(self):
        self.assertEqual(self.at("fp32(x)*x/x", 512), math.inf)

    def test_promotion(self):
        wide = "--in fp16 --fmt fp32 --compute eager"
        x = 1 + 2**-7
        self.assertEqual(self.at("x.bfloat16()*x.bfloat16()", x, wide), 1 + 2**-6)
        self.assertEqual(self.at("x.bfloat16()*x.half()", x, wide), x * x)
        self.assertEqual(self.at("x.bfloat16()*x", x, wide), x * x)
        self.assertEqual(self.at("x.half()*0.1", x, wide), to_half(x * to_float(0.1)))
        self.assertEqual(self.at("(x.float()>0)*x.half()/3", x, wide), to_half(x / 3))
        self.assertEqual(self.at("(x/3).to(x.dtype)", x, wide), to_half(x / 3))

    def test_fp64(self):
        for formula, options in ("d = x.double(); (d+0.1-d-0.1)*2^60", "--compute fp32"), ("(x+0.1-x-0.1)*2^60", "--compute fp64"):
            self.assertEqual(self.at(formula, 3, f"--fmt fp32 {options}"), to_float((3 + 0.1 - 3 - 0.1) * 2**60))
        self.assertEqual(self.at("exp(x)/exp(x-1)", 700, "--fmt fp32 --compute fp64"), to_float(math.e))
        self.assertEqual(self.at("exp(x)*2^1000*2^74", -744, "--fmt fp32 --compute fp64"), 2)  # two subnormal spacings
        self.refused("--fn relu --fmt fp64", "--compute")

    def test_a_double_reaches_half_through_fp32(self):
        self.assertEqual(self.at("(x.double()+2^-11+2^-40).half()", 1), 1)

    def test_a_gradient_has_the_type_of_its_value(self):
        options = "--fmt fp32 --order grad"
        self.assertEqual(self.at("x.half().float()/3", 1, options), to_half(1 / 3))
        self.assertEqual(self.at("x.float()*2^-30*2^28", 1, "--fmt fp16 --compute eager --order grad"), 0.25)

    def test_the_incoming_gradient(self):
        for formula, want in ("x*2^-10*2^10", 2**-20), ("x*2^10*2^-10", 0):
            self.assertEqual(self.at(formula, 1, "--fmt fp16 --order grad --incoming 0x1p-20"), want)
        row = self.row("explain --fn sqrelu --fmt fp16 --order grad --incoming 8 --at 3")
        self.assertEqual((row["computed"], row["correct"]), (48, 48))

    def test_conversions_mean_nothing_in_a_definition(self):
        self.assertEqual(self.explain("x", 1, "--fmt fp32", "--def '(x/3).half()'")["correct"], to_float(1 / 3))


class Operations(Point):
    def test_rounding_to_integers(self):
        for name, results in ("round", (2, -2)), ("roundf", (3, -3)), ("ceil", (3, -2)), ("trunc", (2, -2)):
            for x, want in zip((2.5, -2.5), results):
                row = self.row(f"explain --def '{name}(x)' --fmt fp16 --at={x}")
                self.assertEqual((row["computed"], row["correct"]), (want, want), name)

    def test_fmax_drops_a_nan(self):
        self.assertEqual(self.at("fmax(sqrt(x),3)", -1), 3)
        self.assertTrue(math.isnan(self.at("max(sqrt(x),3)", -1)))

    def test_relu_keeps_the_sign_of_zero(self):
        self.assertEqual(self.explain("1/relu(x)", "-0")["computed"], "-inf")

    def test_an_infinity_as_a_bound_of_a_definition(self):
        for order, want in ("value", 3), ("grad", 1):
            row = self.row(f"explain --def 'where(x==-inf,0,min(clamp(x,0,inf),inf))' --fmt fp16 --order {order} --at 3")
            self.assertEqual((row["computed"], row["correct"]), (want, want))


class Framework(Point):
    def test_one_operation_with_its_own_gradient(self):
        self.assertEqual(self.at("F.softplus(x)", 15), 15)
        self.assertEqual(self.at("x*torch.tanh(F.softplus(x))", 100, "--fmt bf16 --compute eager --order grad"), 1)
        self.assertEqual([step["op"] for step in self.explain("2*F.silu(x+1)", 1)["steps"]], ["+", "silu", "*"])

    def test_a_flat_branch_passes_nothing_back(self):
        self.assertEqual(self.at("sqrt(F.relu6(x))", -1, "--fmt fp16 --compute eager --order grad"), 0)

    def test_in_a_definition_it_is_the_definition(self):
        row = self.row("explain --def 'F.gelu(x)' --fmt bf16 --at -6")
        self.assertClose(row["correct"], -3 * math.erfc(6 / math.sqrt(2)), 2**-8)
        self.assertEqual((row["culprit"]["op"], row["culprit"]["cause"]), ("gelu", "cancellation"))
        self.assertEqual(self.row("explain --def 'F.relu6(x)' --fmt fp16 --order grad --at 6")["correct"], 0)


class Approximate(Point):
    WORST = "--fmt fp32 --approx worst"

    def test_by_default_nothing_changes(self):
        self.assertEqual(self.at("approx(x, rel=0.5)", 3), 3)

    def test_the_range_holds_only_values_of_the_type(self):
        self.assertEqual(self.at("approx(x.half(), abs=2.9*2^-10)", 1.5, self.WORST, "--def 0"), 1.5 + 2 * 2**-10)
        self.assertEqual(self.at("approx(x, rel=0.25, abs=1, ulp=3)", 8, self.WORST, "--def 100"), 5 - 3 * 2**-20)

    def test_steps_go_to_their_ends_independently(self):
        self.assertEqual(self.at("approx(x, abs=1) - approx(x, abs=2)", 8, self.WORST, "--def 1"), -3)
        self.assertEqual(self.at("t = approx(x, abs=1); t - t", 8, self.WORST, "--def 1"), 0)

    def test_a_non_finite_outcome_comes_first(self):
        self.assertTrue(math.isnan(self.at("sqrt(approx(x, abs=2))", 1, self.WORST)))

    def test_the_documented_bounds(self):
        for formula, x, want in (("__expf(x)", 10, to_float(math.exp(10)) + 13 * 2**-9), ("__logf(x)", 4, to_float(math.log(4)) + 3 * 2**-23),
                                 ("__tanhf(x)", 20, 1 + 2**-11), ("tanh_approx(x.bfloat16())", 2**-20, 2**-8),
                                 ("tanh_approx(x)", 0, 0), ("__expf(x)", 0, 1),
                                 ("rcp_approx(x)", 2, 0.5 + 2**-24), ("__fdividef(x, x)", 2.0**127, 0)):
            self.assertEqual(self.at(formula, x, self.WORST, "--def=-1"), want, formula)
        self.assertClose(self.at("__logf(x)", 1, self.WORST, "--def=-1"), 2**-21.41)

    def test_the_gradient_reads_the_approximate_result(self):
        self.assertEqual(self.at("__expf(x)", 2**-30, f"{self.WORST} --order grad", "--def 0"), 1 + 2 * 2**-23)

    def test_too_many_steps(self):
        formula = "+".join(f"__expf(x*{k})" for k in range(2, 11))
        self.refused("--fn relu --fmt e4m3 --approx worst", "8", "9", more=[f"--impl={formula}"])


class Blame(Point):
    def test_another_function(self):
        row = self.explain("x*(15+x*x)/(15+6*x*x)", 12, "--fmt fp32", "--fn tanh")
        self.assertClose(row["unrounded"], 12 * 159 / 879, 1e-15)
        self.assertEqual((row["culprit"]["cause"], row["culprit"]["step"]), ("formula", None))

    def test_a_step_that_loses_more_than_the_formula_is_still_blamed(self):
        row = self.explain("(x*1.01+4096)-4096", 1, "--fmt fp16")
        self.assertEqual((row["unrounded"], row["culprit"]["cause"]), (1.01, "cancellation"))

    def test_an_overflow_in_fp64(self):
        culprit = self.explain("log(exp(x))", 800, "--fmt fp32 --compute fp64")["culprit"]
        self.assertEqual((culprit["op"], culprit["cause"]), ("exp", "overflow"))


class Names(Case):
    def test_frameworks_names(self):
        names = {"LeakyReLU": "leaky_relu", "nn.SiLU": "silu", "torch.nn.LogSigmoid": "logsigmoid", "Hardtanh": "hardtanh",
                 "gelu_python": "gelu", "gelu_accurate": "gelu_tanh", "gelu_fast": "gelu_tanh", "gated-gelu": "geglu_tanh",
                 "gated-silu": "swiglu", "NewGELUActivation": "gelu_tanh", "relu_squared": "sqrelu", "hard_swish": "hardswish"}
        self.assertEqual([row["name"] for row in self.rows(f"list --fn {','.join(names)}")], list(names.values()))
        self.refused("--fn jax.nn.gelu", "unknown")

    def test_prelu_has_its_own_slope(self):
        for name, want in ("PReLU", -1), ("prelu:alpha=0.5", -2):
            self.assertEqual(self.row(f"explain --fn {name} --fmt fp16 --at -4")["correct"], want)
        self.assertIn("prelu (with alpha=0.25)", self.actprec("list --fn leaky_relu").stdout)

    def test_gelu_new_points_to_transformers_code(self):
        self.assertRegex(self.actprec("--fn gelu_new --fmt e4m3").stdout, r"--impl\s+transformers")

    def test_all_never_grows(self):
        self.assertEqual([len(self.rows(f"list --fn {group}")) for group in ("all", "every")], [20, 29])

    def test_snake_has_no_limit_of_its_gradient(self):
        self.assertIsNone(self.row("--fn snake --fmt e5m2 --order grad --compute fp32")["special"][0]["limit"])

    def test_formats(self):
        self.assertEqual(self.row("list --fmt fp4")["name"], "e2m1")
        for name, word in ("bf16:sr", "tensor"), ("e4m3:sr8", "tensor"), ("mxfp4", "e2m1"), ("flaot16", "float16"):
            self.refused(f"--fn relu --fmt {name}", word)


main()

"""--max-ulp, --fail-on and --atol. Faults are planted in the identity, whose every figure is plain."""
import json
import math

from harness import Case, main

IDENTITY = "--def x --fmt bf16 --order value --compute fp32"
# The spacing of bf16 at 1.5 is 2^-7.
TWO_ULP_OFF = "where(x==1.5, x+2^-6, x)"


class Budgets(Case):
    def failures(self, line, *more, status=1):
        return json.loads(self.actprec(line, *more, "--json", status=status).stdout)["gate"]["failures"]

    def test_the_limit_itself_passes(self):
        self.actprec(f"{IDENTITY} --max-ulp 0")
        self.actprec(f"{IDENTITY} --max-ulp 2 --impl", TWO_ULP_OFF)
        self.actprec(f"{IDENTITY} --max-ulp 1.9999999 --impl", TWO_ULP_OFF, status=1)

    def test_correct_rounding_passes_half_an_ulp(self):
        self.actprec("--fn silu,gelu,softplus --fmt e5m2,bf16 --compute exact --max-ulp 0.5")
        self.actprec("--fn silu --fmt fp32 --range -1e-41:1e-41 --order value --compute exact --max-ulp 0.5")

    def test_a_failure_says_where_and_how_to_see_it(self):
        text = self.actprec(f"{IDENTITY} --max-ulp 1 --impl", TWO_ULP_OFF, status=1).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        for words in "2 ULP, above --max-ulp 1", "x = 1.5 (0x1.8p+0)", "1.515625 (0x1.84p+0)", "$ actprec explain":
            self.assertIn(words, " ".join(text.split()))
        (failure,) = self.failures(f"{IDENTITY} --max-ulp 1 --impl", TWO_ULP_OFF)
        self.assertEqual((failure["limit"], failure["value"], failure["range"]), (1, 2, [1.5, 1.5]))
        self.assertEqual(failure["at"], {"x": 1.5, "computed": 1.515625, "correct": 1.5, "ulp": 2})

    def test_each_command_reproduces_its_failure(self):
        failures = self.failures("--fn softplus:beta=2,gelu --fmt e4m3:rtz --in e5m2 --order value,grad,grad2 "
                                 "--impl all --compute native,exact --max-ulp 0.01")
        failures += self.failures("--fn swiglu --fmt e4m3 --order value --compute native --fail-on overflow")
        for failure in failures:
            (row,) = json.loads(self.shell(failure["command"] + " --json").stdout)["results"]
            self.assertEqual((row["computed"], row["correct"]), (failure["at"]["computed"], failure["at"]["correct"]))

    def test_nans_fail_although_the_largest_error_is_zero(self):
        (failure,) = self.failures(f"{IDENTITY} --max-ulp 1e9 --atol 1e30 --impl", "where(x>=1, sqrt(-x), x)")
        self.assertEqual((failure["class"], failure["value"]), ("spurious_nonfinite", 128 * 128))
        self.assertEqual(failure["at"]["computed"], "nan")

    def test_a_probability_is_held_to_its_limit(self):
        # In e4m3, 22 is the least input whose square overflows, and the reals above 21 round to it.
        chance = math.erfc(21 / 5 / math.sqrt(2)) / 2
        line = "--fn sqrelu --fmt e4m3 --order value --dist normal:0,5 --fail-on overflow:"
        self.actprec(f"{line}{chance * 1.001}")
        self.assertClose(self.failures(f"{line}{chance * 0.999}")[0]["value"], chance)

    def test_a_limit_of_zero_tells_unlikely_from_impossible(self):
        line = "--fn sqrelu --fmt fp16 --order value --fail-on overflow:0"
        self.actprec(line, status=1)
        self.actprec(f"{line} --dist uniform:-1,1")

    def test_a_probability_that_equals_its_limit_passes(self):
        # Three of ten elements, in three binades: 0.1 + 0.1 + 0.1 is above 0.3 in doubles.
        (self.folder / "x.txt").write_text("-1 -2 -4 1 2 3 4 5 6 7")
        self.actprec("--fn relu --fmt bf16 --data x.txt --fail-on zero:0.3")
        self.actprec("--fn relu --fmt bf16 --data x.txt --fail-on zero:0.2999", status=1)

    def test_an_undecided_input_fails_any_budget(self):
        # The value is exactly zero, which no finite precision can show.
        (failure,) = self.failures("--def 'sqrt(x)^2-x' --fmt e4m3 --range 3:3 --order value --compute fp32 "
                                   "--max-ulp inf")
        self.assertEqual((failure["class"], failure["value"]), ("undecided", 1))

    def test_nothing_measured_is_no_pass(self):
        self.refused("--def 'sqrt(-1-x*x)' --fmt e4m3 --max-ulp 0", "no input was measured")
        self.refused("--fn sqrelu --fmt e4m3 --order value --range 30:400 --max-ulp 1", "overflow")
        self.actprec("--fn sqrelu --fmt e4m3 --order value --range 30:400 --max-ulp 1 --fail-on overflow", status=1)

    def test_atol_0_excuses_no_error_however_small(self):
        self.actprec("--fn tanh --fmt bf16 --order grad --compute fp32 --range 400:400 --atol 0 --fail-on zero", status=1)

    def test_misrounded_and_reversed_results(self):
        self.actprec(f"{IDENTITY} --fail-on misrounded,reversal,limit")
        misrounded, reversed_ = self.failures(f"{IDENTITY} --fail-on misrounded,reversal --impl", TWO_ULP_OFF)
        self.assertEqual((misrounded["figure"], misrounded["value"], misrounded["at"]["x"]), ("misrounded", 1, 1.5))
        self.assertEqual((reversed_["figure"], reversed_["value"], reversed_["range"]), ("reversals", 1, [1.5, 1.5 + 2**-7]))
        self.refused(f"{IDENTITY} --fail-on misrounded:0.1", "no probability")

    def test_a_limit_counts_only_where_the_range_reaches_it(self):
        silu = "--fn silu --fmt e5m2 --compute fp32 --order value --fail-on limit"
        (failure,) = self.failures(f"{silu} --range -inf:-100")  # -inf/inf is NaN
        self.assertEqual((failure["at"]["x"], failure["at"]["computed"], failure["at"]["correct"]), ("-inf", "nan", 0))
        self.actprec(f"{silu} --range 0:inf")

    def test_atol_excuses_up_to_its_own_size(self):
        self.actprec(f"{IDENTITY} --max-ulp 0 --atol 0.015625 --impl", TWO_ULP_OFF)
        self.actprec(f"{IDENTITY} --max-ulp 0 --atol 0.0156 --impl", TWO_ULP_OFF, status=1)
        (failure,) = self.failures(f"{IDENTITY} --fail-on spurious_zero --atol 1.5 --impl", "x*(x<1)+x*(x>=2)")
        self.assertEqual((failure["value"], failure["at"]["x"]), (63, 1.5 + 2 ** -7))

    def test_data_on_standard_output_stays_data(self):
        done = self.actprec(f"{IDENTITY} --max-ulp 1 --csv --impl", TWO_ULP_OFF, status=1,
                            env={"GITHUB_ACTIONS": "true"})
        heading, line = done.stdout.splitlines()
        self.assertTrue(heading.startswith("check,passed,") and line.startswith(",false,"))
        self.assertIn("Gate failed", done.stderr)

    def test_a_failed_gate_keeps_its_output_file_and_says_why(self):
        done = self.actprec(f"{IDENTITY} --max-ulp 1 -o report.txt --impl", TWO_ULP_OFF, status=1)
        self.assertIn("Gate failed", (self.folder / "report.txt").read_text())
        self.assertIn("Gate failed", done.stderr)

    def test_merge_judges_as_the_whole_sweep_does(self):
        line = f"{IDENTITY} --atol 1e-9 --impl 'where(x>8, 0, x*1.01)'"
        gates = "--max-ulp 1 --fail-on spurious_zero --baseline b.json --json"
        self.actprec(f"{IDENTITY} --baseline b.json --update")
        for part in 1, 2:
            self.actprec(f"{line} --shard {part}/2 -o {part}.json")
        self.assertEqual(self.actprec(f"merge 1.json 2.json {gates}", status=1).stdout,
                         self.actprec(f"{line} {gates}", status=1).stdout)

    def test_bad_options(self):
        for options, *words in [
            ("--max-ulp -1", "--max-ulp", "-1"), ("--max-ulp nan", "nan"), ("--max-ulp ''", "--max-ulp"),
            ("--fail-on overflw", "overflw", "overflow"), ("--fail-on ''", "--fail-on"),
            ("--fail-on zero:1", "zero:1"), ("--fail-on zero:", "zero:"), ("--fail-on zero:0.1:2", "zero:0.1:2"),
            ("--update", "--baseline"), ("--tolerance 1", "--baseline"), ("--junit j.xml", "--max-ulp"),
            ("--baseline b.json --update --tolerance -2", "--tolerance", "-2"), ("--max-ulp 1 --shard 1/2", "merge"),
            ("--baseline b.json --update -o b.json", "b.json"), ("--max-ulp 1 --junit -", "--junit"),
            ("--max-ulp 1 --range 1.001:1.002", "1.001:1.002"),
        ]:
            with self.subTest(options):
                self.refused(f"{IDENTITY} {options}", *words)
        self.assertEqual(list(self.folder.iterdir()), [])


main()

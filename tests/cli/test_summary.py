"""What a sweep's report says first, and the figures behind it."""

import json
import math
import re
from statistics import NormalDist

from harness import Case, main

NORMAL = NormalDist()


def tail(z):
    return math.erfc(z / math.sqrt(2)) / 2


class Summary(Case):
    def document(self, line, *more):
        return json.loads(self.actprec(line, *more, "--json").stdout)

    def summary(self, line, *more):
        return self.document(line, *more)["summary"]

    def test_every_report_opens_with_the_words_of_its_json(self):
        for line in ("--fn sqrelu --fmt fp8", "--fn relu,gelu --fmt e4m3", "compare gelu gelu_tanh --range -4:4",
                     "depth --fn sqrelu --fmt e5m2 --layers 6", "--fn relu --fmt e4m3 --max-ulp 1"):
            paragraph = self.actprec(line).stdout.split("\n\n")[0]
            self.assertEqual(" ".join(paragraph.split()), f"In short {self.summary(line)}")

    def test_the_demo_fits_a_screen_with_the_saturation_on_it(self):
        lines = self.actprec("--fn sqrelu").stdout.splitlines()
        self.assertLessEqual(len(lines), 26)
        # In e4m3 the reals from 21 up round to inputs that overflow.
        for share in 0.01, 0.5:
            (line,) = [line for line in lines if f" {share:.0%} at sigma" in line]
            self.assertEqual(line.split()[3], f"{21 / NORMAL.inv_cdf(1 - share / 2):.3g}")

    def test_overflow_comes_with_its_share_of_the_quadratic_branch(self):
        text = " ".join(self.actprec("--fn sqrelu --fmt e4m3 --dist normal:0,8").stdout.split())
        for words in ("becomes NaN for x >= 22", f"{2 * tail(21 / 8):.2%} of the quadratic branch", "36 of 254 inputs",
                      f"threshold is x = {math.sqrt(464):.4f}", "--fmt e4m3:sat --in bf16", "tails are light"):
            self.assertIn(words, text)

    def test_likely_nan_comes_first(self):
        # x^3 overflows fp16 from 40.3, and its derivative 3x^2 from 147.8: then 0 * inf is NaN.
        document = self.document("--fn gelu_tanh --impl transformers --compute eager --fmt fp16 --dist normal:0,100")
        self.assertRegex(document["summary"], rf"^In the fp16 gradient, [^(]*NaN[^(]*\(chance {2 * tail(1.478):.1%}")
        self.assertEqual((document["findings"][0]["kind"], document["findings"][0]["rows"]), ("spurious_nonfinite", [1]))

    def test_an_unlikely_fault_is_remote_and_says_where_it_starts(self):
        summary = self.summary("--def x --impl 'where(x>=16,x/0,x)' --fmt e5m2 --order value --compute fp32 --dist normal:0,1")
        self.assertRegex(summary, "^No fault is likely. A remote fault: .*NaN.* x >= 16 ")

    def test_without_a_distribution_an_infinity_comes_first_and_is_not_remote(self):
        summary = self.summary("--fn softplus --fmt fp16 --compute eager --impl 'torch.log(1 + torch.exp(x))'")
        # exp overflows fp16 from log(65520) = 11.0901, and the next input is 11.09375.
        self.assertRegex(summary, r"^In fp16, your formula gives infinity or NaN[^.]* x >= 11.09375 ")
        self.assertNotRegex(summary, "remote|sigma|tails|[Cc]hance")

    def test_the_first_sentence_gives_the_threshold_however_far_it_is(self):
        self.assertRegex(self.summary("--fmt bf16 --fn sqrelu"), r"^In bf16, the result overflows[^.]* x >= 1.845e19 ")
        self.assertRegex(self.summary("--fn sqrelu"), r"^In e4m3, the result overflows[^.]* x >= 22 .* fp16 from x = 256")

    def test_a_summary_has_at_most_sixty_words(self):
        names = [row["name"] for row in self.rows("list") if row["kind"] == "function" and "u" not in re.findall(r"\w+", row["definition"])]
        for options in [*(f"--fn {name} --fmt fp8,ieee_e5m5" for name in names), "--fn all --fmt fp8", "--def 1/x --fmt fp8,bf16"]:
            self.assertLessEqual(len(self.summary(options).split()), 60, options)

    def test_another_function_is_told_so_first(self):
        document = self.document("--fn tanh --fmt bf16 --compute fp32 --order value --range -20:20 --impl 'x*(15+x*x)/(15+6*x*x)'")
        self.assertRegex(document["summary"], "^In bf16, your formula computes another function")
        self.assertClose(abs(document["results"][0]["worst"]["unrounded"]), 20 * 415 / 2415)

    def test_steps_of_a_byte_lead_only_when_asked_for(self):
        self.assertRegex(self.summary("--fn gelu --fmt e4m3"), "^With fp32 arithmetic, the common formula is correctly rounded")
        self.assertRegex(self.summary("--fn gelu --fmt e4m3 --compute native,fp32"), "^In [^.]*every step in the format")

    def test_a_failed_gate_is_said_first_and_once(self):
        text = self.actprec("--fn silu --fmt bf16 --compute fp32 --dist normal:0,1 --fail-on spurious_zero", status=1).stdout
        self.assertTrue(text.startswith("In short    Gate failed"))
        self.assertEqual(text.count("Gate failed"), 1)
        self.assertNotIn("No fault", text)

    def test_each_finding_explains_an_input_of_its_own(self):
        findings = self.document("--def 'log(cosh(x))' --fmt bf16 --compute fp32 --order value")["findings"]
        results = {f["kind"]: self.row(f["text"].split("$ actprec ")[1]) for f in findings if "$ actprec explain" in f["text"]}
        self.assertEqual(results["spurious_nonfinite"]["computed"], "inf")
        self.assertEqual(results["spurious_zero"]["computed"], 0)
        self.assertNotEqual(results["spurious_zero"]["correct"], 0)

    def test_many_functions_are_a_table_of_one_screen(self):
        lines = self.actprec("--fn every --fmt fp8").stdout.splitlines()
        self.assertLessEqual(len(lines), 60)
        self.assertEqual(sum(line.startswith(("  relu ", "  xielu ")) for line in lines), 2)

    def test_a_small_sigma_is_not_called_safe(self):
        document = self.document("--fn sqrelu --fmt e4m3 --order value --compute fp32 --dist normal:0,0.01")
        self.assertRegex(document["summary"], r"^In e4m3, 50% of the results underflow to zero.*> 99.9% are zero")
        # Inputs up to 2^-5 square to zero, and the reals up to 17/16 of that round to them.
        window = document["results"][0]["window"]
        self.assertClose(window["lo"], 17 / 16 / 32 / NORMAL.inv_cdf(0.51))
        self.assertClose(window["hi"], 21 / NORMAL.inv_cdf(1 - 1e-6))
        self.assertIn("from sigma 1.32 (1% underflow) to 4.42", document["summary"])

    def test_a_sigma_holds_the_mean(self):
        sqrelu, z = "--fn sqrelu --fmt e4m3 --order value --compute fp32 --dist", NORMAL.inv_cdf(1 - 1e-6)
        for distribution, spread in (("normal:-2,0.5", 23 / z / 0.5), ("uniform:0,2", 20 / (1 - 2e-6)),
                                     ("laplace:1,1", 20 / math.log(5e5)), ("lognormal:0,0.25", math.log(21) / z / 0.25)):
            self.assertClose(self.row(f"{sqrelu} {distribution}")["classes"]["overflow"]["safe_spread"], spread)
        self.assertIn(f"sigma {23 / z:.3g}", self.summary(f"{sqrelu} normal:-2,1"))

    def test_overflow_near_zero_makes_no_window(self):
        self.assertIsNone(self.row("--def 1/x --fmt e5m2 --order value --compute fp32")["window"]["hi"])

    def test_nothing_measured_is_not_praised(self):
        summary = self.summary("--fn sqrelu --fmt e4m3:sat --order value --impl '0*x+1' --range 30:400")
        self.assertIn("No error was measured", summary)
        self.assertNotRegex(summary, "within|correctly rounded")

    def test_a_biased_rounding_does_not_read_like_a_fair_one(self):
        # e5m2 has four values in [1, 2), and fp16 256 between each two, which truncation moves by 255/512 on average.
        identity = "--def x --in fp16 --fmt e5m2 --order value --compute fp32 --range 1:1.9995 --impl"
        self.assertRegex(self.summary(identity, "floor(4*x)/4"), "biased.* 0.5 ULP too small")
        self.assertClose(self.row(identity, "floor(4*x)/4")["ulp"]["bias"], -255 / 512)
        self.assertNotIn("biased", self.summary(identity, "t=x*1024; floor(4*x+t/2-floor(t/2)+0.25)/4"))

    def test_advice_never_has_a_larger_error(self):
        advised = [row for row in self.rows("--fn all --fmt fp8") if row["advice"]]
        self.assertTrue(advised)
        for row in advised:
            self.assertLessEqual(row["advice"]["max_ulp"], max(row["ulp"]["max"], 1))

    def test_kinks_are_found_wherever_they_are(self):
        gradient = "--fmt e4m3 --order grad --compute fp32 --def"
        kinks = self.row(gradient, "relu(2*x-1)")["kinks"]
        self.assertEqual(kinks["at"], [0.5])
        self.assertClose(kinks["probability"], tail(0.5 - 1 / 64) - tail(0.5 + 1 / 32))
        self.assertEqual(self.row(gradient, "relu(1/64-(x-1.375)^2)")["kinks"]["at"], [1.25, 1.5])
        self.assertEqual(self.row(gradient, "relu(3*x-1)")["kinks"], {"at": [], "probability": 0})
        self.assertIsNone(self.row("--fmt bf16 --order grad --compute exact --range 1:1e4 --def x*floor(x)")["kinks"]["probability"])

    def test_the_incoming_gradient_multiplies_the_derivative(self):
        row = self.row("--fn sqrelu --fmt e5m2 --order grad --compute fp32 --incoming 1024")
        self.assertClose(row["classes"]["overflow"]["thresholds"][0], 61440 / 2048, 1e-9)
        self.refused("--fn sqrelu --order value --incoming 2", "--order grad")

    def test_pytorchs_name_for_e4m3_says_that_newer_releases_saturate(self):
        self.assertIn("e4m3:sat", self.summary("--fn sqrelu --fmt torch.float8_e4m3fn"))
        self.assertNotIn("PyTorch", self.summary("--fn sqrelu --fmt e4m3"))


class Views(Case):
    def test_views_hold_what_the_other_forms_print(self):
        (self.folder / "x.txt").write_text("1\n2.5\n")
        for line in ("--fn gelu --fmt e5m2", "--fn reglu --fmt e2m1 --max-ulp 9", "tensor x.txt --fmt e4m3", "compare relu x",
                     "depth --fn relu --fmt e4m3 --layers 2"):
            document = json.loads(self.actprec(line, "--views").stdout)
            views = document.pop("views")
            self.assertEqual(document, json.loads(self.actprec(line, "--json").stdout))
            self.assertEqual(views["text"], self.actprec(line).stdout)
            self.assertIn("set multiplot", views["chart"])
            self.assertEqual(views["gate"], "Gate passed: 4 rows.\n" if "max-ulp" in line else None)


class Files(Case):
    def test_no_command_overwrites_what_it_reads(self):
        (self.folder / "x.txt").write_text("1\n2.5\n")
        (self.folder / "link.txt").symlink_to("x.txt")
        self.actprec("--fn relu --fmt e2m1 --shard 1/1 -o part.json")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for line in ("tensor x.txt --fmt e4m3 -o x.txt", "tensor x.txt --fmt e4m3 -o link.txt", "merge part.json -o part.json",
                     "--fn relu --data ./x.txt -o x.txt", "--fn relu --fmt e4m3 --kernel ./x.txt:f -o x.txt",
                     "merge part.json --max-ulp 1 --junit part.json"):
            self.refused(line, "would overwrite")
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_text_is_not_written_under_a_pictures_name(self):
        (self.folder / "x.txt").write_text("1\n2.5\n")
        self.refused("tensor x.txt --fmt e4m3 -o out.png", "--plot")
        self.refused("--fn relu -o out.svg", "--plot")

    def test_only_a_near_name_is_suggested(self):
        self.refused("--fn relu --dtype fp16", "'--fmt'")
        self.refused("--fn relu --thread 2", "'--threads'")
        for line in "--fn relu --colour red", "--fn attention", "--fn relu --fmt int8":
            self.assertNotIn("did you mean", self.refused(line))


main()

"""What `tensor` concludes: its verdicts, summary, text, picture and gate."""

import math
from xml.etree import ElementTree

from harness import main
from recipes import TensorCase, gaussian, heavy_tailed

LAYERS = {f"block.{i}.out": gaussian(64, 1 + i) for i in range(120)}


class Held(TensorCase):
    def held(self, options):
        return [row["held"] for row in self.rows(f"tensor x.npy {options}")]

    def test_every_format_holds_a_gaussian(self):
        self.save(gaussian(20_000))
        self.assertTrue(all(self.held("--fmt e2m1,e2m1:sr,e2m3,fp8,e4m3:rtz,fp16,bf16,fp32 --scaling tensor,mx,nvfp4")))

    def test_rounding_alone_never_fails_a_wide_format(self):
        for values in [0.1] * 999, [1 + 2**-8]:
            self.save(values)
            self.assertEqual(self.held("--fmt fp16,bf16 --scaling none"), [True, True])

    def test_zeros_count_by_what_they_carry(self):
        self.save(gaussian(900) + [1e-7] * 100)
        self.assertEqual(self.held("--fmt e4m3 --scaling tensor"), [True])
        self.save([448] * 600 + [1e-4] * 601)
        self.assertEqual(self.held("--fmt e4m3 --scaling tensor"), [False])
        self.save([6] * 10 + [0.5] * 501 + [0.24] * 500)
        self.assertEqual(self.held("--fmt e2m1 --scaling tensor"), [False])

    def test_a_bias_fails_where_the_error_would_pass(self):
        self.save([1.03] * 1000)
        self.assertEqual(self.held("--fmt e4m3,e4m3:sr --scaling none"), [False, True])


class Summary(TensorCase):
    def test_a_healthy_model_needs_no_scaling(self):
        self.save_named(LAYERS)
        summary = self.document("tensor m --fmt fp16")["summary"]
        self.assertRegex(summary, "^None of the 120 tensors overflows fp16.*no scaling holds all 120.*Only these")

    def test_overflow_comes_first_and_names_the_worst(self):
        self.save_named(LAYERS | {"block.7.out": [7e4], "block.9.out": [-9e4]})
        document = self.document("tensor m --fmt fp16")
        self.assertRegex(document["summary"], r"^2 of 120 tensors overflow fp16.* 90,000 in block\.9\.out .*fp32")
        self.assertEqual((document["findings"][0]["kind"], document["findings"][0]["rows"]), ("overflow", [14, 18]))
        self.assertRegex(
            self.actprec("tensor m --fmt fp16").stdout,
            r"best recipe\n  block.9.out .*\n  block.7.out (?s:.*)keep in fp32 or bf16: block.9.out, block.7",
        )

    def test_infinities_come_before_that_and_are_never_held(self):
        self.save_named(LAYERS | {"block.7.out": [7e4], "block.41.out": [1, math.inf]})
        document = self.document("tensor m --fmt fp16,fp32")
        self.assertRegex(document["summary"], r"^1 of 120 tensors already holds infinities or NaN.*block\.41\.out")
        self.assertFalse(any(row["held"] for row in document["results"] if row["tensor"] == "block.41.out"))
        self.assertIn("best recipe\n  block.41.out", self.actprec("tensor m --fmt fp16").stdout)

    def test_it_says_whether_an_activation_was_applied(self):
        self.save([3])
        self.assertIn("is 3 (with no activation applied)", self.document("tensor x.npy")["summary"])
        self.assertIn("is 9 (after sqrelu)", self.document("tensor x.npy --fn sqrelu")["summary"])

    def test_gradients_get_the_loss_scales_that_suit_them_all(self):
        self.save_named({"a": [2.0**-36], "b": [2.0**-9]})
        line = "tensor m --def x*x/2 --order grad --fmt "
        self.assertIn("use a loss scale from 2^12 to 2^24", self.document(line + "fp16")["summary"])
        self.assertIn("No one loss scale", self.document(line + "e4m3")["summary"])

    def test_a_name_that_would_read_as_a_number_is_quoted(self):
        self.save_named({"0": [1], "1": [7e4]})
        self.assertIn("70,000 in '1'", self.document("tensor m --fmt fp16")["summary"])

    def test_nothing_is_praised_on_zeros(self):
        self.save([-1, -2])
        self.assertEqual([f["kind"] for f in self.document("tensor x.npy --fn relu")["findings"]], ["nothing_measured"])

    def test_sixty_lines_whatever_is_asked(self):
        long = {f"{'very long name ' * 30}{i}": [math.nan] * (i < 9) + heavy_tailed(64, 99, i) for i in range(99)}
        for tensors in LAYERS | {"wild": [1e5]}, long:
            self.save_named(tensors)
            for files in "m", "m m":
                for formats in "fp16", "fp8", "all,e2m1,e2m3,e3m2,tf32,e4m3fnuz,e5m2fnuz,e2m1:sr":
                    text = self.actprec(f"tensor {files} --fmt {formats} --fail-on saturated", status=1).stdout
                    self.assertTrue(text.startswith("In short"))
                    self.assertLessEqual(text.count("\n"), 60, text)
        self.save_named(LAYERS)
        self.assertEqual(self.actprec("tensor m --fmt fp16 --all").stdout.count("\n  block."), 120)

    def test_a_block_longer_than_the_last_axis(self):
        self.save([1] * 64, (2, 32))
        self.assertRegex(self.actprec("tensor x.npy --scaling row,block:128").stderr, "block:128 is longer.* 32 ")
        self.assertEqual(self.actprec("tensor x.npy --scaling row,mx").stderr, "")

    def test_the_picture_shows_the_ceiling_and_the_recommendation(self):
        self.save_named(LAYERS | {"wild": gaussian(64, 999)})
        self.actprec("tensor m --fmt e4m3 --plot h.svg")
        for words in "e4m3 ceiling", "recommended: e4m3 with tensor scaling":
            self.assertIn(words, (self.folder / "h.svg").read_text())
        for values in [0], [math.nan], [1e-45], [3e38]:
            self.save(values)
            self.actprec("tensor x.npy --plot h.svg")


class Gate(TensorCase):
    def test_budgets(self):
        self.save([896, 1e-9, 1, 0])
        for gate, status in (
            ("--fail-on saturated", 1),
            ("--fail-on saturated:0.25,lost:0.25", 0),
            ("--fail-on lost:0.24", 1),
            ("--fail-on nonfinite,broken", 0),
            ("--fail-on unheld", 1),
            ("--max-relative-error 0.5", 0),
            ("--max-relative-error 0.49", 1),
        ):
            self.assertEqual(
                self.row(f"tensor x.npy --fmt e4m3:sat --scaling none {gate}", status=status)["passed"], not status
            )
        text = self.actprec("tensor x.npy --fmt e4m3 --scaling none --max-relative-error 9", status=1).stdout
        self.assertIn("relative error is nan", text)

    def test_an_overflow_that_has_already_happened_does_not_pass(self):
        self.save([1, math.inf])
        for gate in "--fail-on saturated", "--max-relative-error 1":
            self.assertIn("1 of 2 elements are nonfinite", self.actprec(f"tensor x.npy {gate}", status=1).stdout)
            self.actprec(f"tensor x.npy {gate} --fail-on nonfinite:0.5")

    def test_nothing_finite_is_nothing_judged(self):
        self.save([math.nan])
        self.refused("tensor x.npy --fail-on lost", "x.npy", "no finite element")

    def test_junit(self):
        self.save_named({"<a>": [1], "b": [1000]})
        self.actprec("tensor m --fmt e4m3 --scaling none --fail-on saturated --junit j.xml", status=1)
        cases = ElementTree.parse(self.folder / "j.xml").iter("testcase")
        self.assertEqual(
            {case.get("name"): case.find("failure") is None for case in cases},
            {"<a>, e4m3 none": True, "b, e4m3 none": False},
        )


main()

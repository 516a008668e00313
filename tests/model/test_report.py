"""Figures that can be worked out by hand, and the report, gate and files that are made of them."""
import csv
import json
import math
import xml.etree.ElementTree as xml

from checkpoints import Block, random_block, save, tensors_of
from harness import Case, main


def one_unit(size):
    """Under RMSNorm of width 4, pre is at most 2 * 5, so ReLU's output is at most 10 * size."""
    return Block(pre=[[3.0, 0, 4, 0]], out=[[size], [0], [0], [-size / 2]])


class Report(Case):
    def save(self, model_type, blocks, **config):
        save(self.folder / "m", model_type, tensors_of(model_type, blocks), **config)

    def stages(self, options):
        return {row["stage"]: row for row in self.rows(f"model m {options}")}

    def text(self, options, **how):
        return " ".join(self.actprec(f"model m {options}", **how).stdout.split())

    def test_a_gated_unit(self):
        """a = 10 cos and u = 4 sin, so relu(a) u is at most 20."""
        self.save("llama", [Block(pre=[[3.0, 0, 4, 0]], up=[[0.0, 2, 0, 0]], out=[[1.0], [0], [0], [-3]])], hidden_act="relu")
        rows = self.stages("--fmt e2m1")
        for stage, largest in {"norm": 2, "pre": 10, "up": 4, "act": 10, "product": 20, "out": 60}.items():
            self.assertClose(rows[stage]["reached"], largest, 4e-3)
            self.assertTrue(largest <= rows[stage]["bound"] <= largest * 1.01, rows[stage])
            self.assertClose(rows[stage]["headroom"], 6 / rows[stage]["bound"])
            self.assertEqual(rows[stage]["verdict"], "safe" if largest < 6 else "reachable")
        self.assertEqual([row["units_over"] for row in rows.values()], [None, 1, 0, 1, None, None])
        self.assertEqual((rows["out"]["safe_scale"], rows["out"]["computed_by"]), (1 / 16, "model.layers.0.mlp.down_proj"))

    def test_centring_dead_units_and_the_quadratic_branch(self):
        """A row of equal weights sees nothing of a centred input. The others have a radius of 4 * their weight."""
        pre = [[9.0] * 4, [0.0] * 4, *([w, -w, w, -w] for w in (1.0, 1.0, 5.0, 6.0))]
        self.save("opt", [Block(pre=pre, out=[[1.0] * 6] * 4, vectors={"pre": [-1, 0, -4.5, -3.5, 0, 0]})])
        rows = self.stages("--fmt e4m3 --fn sqrelu")
        self.assertClose(rows["norm"]["bound"], math.sqrt(3))
        self.assertClose(rows["act"]["bound"], 24**2, 1e-4)
        self.assertEqual((rows["act"]["dead_units"], rows["act"]["units_over"]), (3, 1))
        text = self.text("--fmt e4m3 --fn sqrelu")
        for words in ("With sqrelu as the activation", "e4m3 in 1 of 6 units", "every input: 3 of 6", "act 0.7777"):
            self.assertIn(words, text)

    def test_an_extreme_inside_the_interval_or_far_out_in_the_tail(self):
        for bias, largest in ((-2.0, 0.16997120747990369), (-10.0, 8 * math.erfc(8 / math.sqrt(2)) / 2)):
            self.save("bert", [Block(pre=[[0.5, -0.5, 0.5, -0.5]], out=[[1.0]] * 4, vectors={"pre": [bias]})])
            row = self.stages("--fmt fp16 --quick")["act"]
            self.assertTrue(largest <= row["bound"] <= largest * 1.0001, row)
            self.assertClose(row["reached"], largest, 1e-3)

    def test_verdicts_and_gates(self):
        """fp16 holds 65,504, and overflows from 65,520."""
        self.save("t5", [one_unit(size) for size in (6400.0, 6540.0, 6560.0)])
        rows = [row for row in self.rows("model m --fmt fp16 --fail-on reachable", status=1) if row["stage"] == "out"]
        self.assertEqual([(row["verdict"], row["passed"]) for row in rows], [("safe", True), ("open", True), ("reachable", False)])
        text = self.text("--fmt fp16 --fail-on unproved --junit j.xml", status=1)
        self.assertTrue("1 of 3 blocks can overflow fp16: block 2 reaches 65,599 at out" in text, text)
        for words in ("attention or the residual stream", "Real text may never", "2^-1", "Gate failed: 2 of 12 rows",
                      "block 1 has a bound of 65,401 at out, which leaves under 1%",
                      "Keep encoder.block.{1-2}.layer.1.DenseReluDense.wo in fp32"):
            self.assertIn(words, text)
        cases = xml.parse(self.folder / "j.xml").findall(".//testcase")
        self.assertEqual([case.find("failure") is not None for case in cases if ", out in" in case.get("name")], [False, True, True])
        self.assertIn("Gate passed", self.text("--fmt bf16 --fail-on unproved"))
        self.assertIn("To do Run without --quick", self.text("--fmt fp16 --quick"))

    def test_quick_never_says_that_out_is_reached(self):
        self.save("t5", [one_unit(1e4)])
        row = self.stages("--fmt fp16 --quick")["out"]
        self.assertEqual((row["reached"], row["verdict"]), (None, "open"))
        self.assertIn("Open stages pass this gate", self.text("--fmt fp16 --quick --fail-on reachable"))

    def test_a_block_shows_the_stage_that_needs_the_smallest_scale(self):
        self.save("t5", [Block(pre=[[3e4, 0, 4e4, 0]], out=[[100.0]] * 4), one_unit(1.0)])
        text = self.text("--fmt fp16,e5m2 --quick")
        self.assertRegex(text, r"(pre|act) reachable \S+ \S+ 2\^-1 0 \S+ out open - \S+ 2\^-8")
        self.assertIn("In e5m2 without a scale, of 2 blocks: 1 can overflow, 0 open, 1 proved safe.", text)

    def test_tightening_is_spent_only_on_an_open_verdict(self):
        """Unit j is relu(z_2j) z_2j+1, so their sum is at most 32/2, which the pairs of units overstate 8 times."""
        rows = [[float(i == j) for i in range(32)] for j in range(32)]
        self.save("llama", [Block(pre=rows[::2], up=rows[1::2], out=[[20.0] * 16] * 32)], hidden_act="relu")
        loose, tight = (self.stages(f"--fmt {name}")["out"] for name in ("fp16", "e4m3"))
        self.assertClose(loose["bound"], 20 * 128, 1e-2)
        self.assertClose(tight["reached"], 20 * 16, 1e-3)
        self.assertEqual(tight["verdict"], "safe")

    def test_blocks_of_zeros_and_of_huge_weights(self):
        self.save("llama", [Block(pre=[[size] * 2], up=[[size] * 2], out=[[size]] * 2) for size in (0.0, 1e30, 1e-40)])
        rows = [row for row in self.rows("model m --fmt bf16") if row["stage"] == "out"]
        self.assertEqual([row["verdict"] for row in rows], ["safe", "reachable", "safe"])
        self.assertEqual((rows[0]["bound"], rows[0]["headroom"]), (0, "inf"))
        self.assertClose(rows[1]["reached"], 4e90, 1e-3)

    def test_a_long_model_fits_a_screen(self):
        self.save("t5", [one_unit(1e4 + i) for i in range(80)])
        for formats in ("fp16,e4m3", "all"):
            lines = self.actprec(f"model m --fmt {formats}").stdout.splitlines()
            self.assertLessEqual(len(lines), 70 if formats == "all" else 50)
            self.assertLessEqual(max(map(len, lines)), 100)
        self.assertEqual(self.text("--fmt fp16 --all").count("DenseReluDense "), 80 * 4)

    def test_json_csv_and_plot(self):
        self.save("t5", [one_unit(1.0), one_unit(100.0)])
        document = json.loads(self.actprec("model m --json --plot p.svg").stdout)
        self.assertIn(document["summary"], self.text(""))
        worst = document["findings"][0]
        self.assertEqual((worst["kind"], worst["rows"]), ("reachable", [15]))
        table = list(csv.DictReader(self.actprec("model m --csv").stdout.splitlines()))
        self.assertEqual([float(line["bound"]) for line in table], [row["bound"] for row in document["results"]])
        for words in ("out, reached", "e4m3", "fp16"):
            self.assertIn(words, (self.folder / "p.svg").read_text())

    def test_the_thread_count_changes_nothing(self):
        self.save("llama", [random_block("llama", width=130, units=300)])
        outputs = {(self.actprec(f"model m --fmt fp16 --json --witness w --threads {threads}").stdout,
                    (self.folder / "w").read_bytes()) for threads in (1, 3)}
        self.assertEqual(len(outputs), 1)

    def test_bad_usage_and_a_missing_library(self):
        self.save("t5", [one_unit(1.0)])
        for options, word in (("--fn swiglu", "no gate"), ("--fn relu,gelu", "one"), ("--fn dconv", "one input"),
                              ("--fn rellu", "relu"), ("--fmt fp17", "--fmt"), ("--fail-on overflow", "unproved"),
                              ("--witness -", "--witness"), ("m", "one checkpoint")):
            self.refused(f"model m {options}", word)
        for output in ("--witness m/model.safetensors", "-o m/config.json"):
            self.refused(f"model m {output}", "overwrite")
        self.environment["ACTPREC_BLAS"] = "libm.so.6"
        self.refused("model m --witness w", "ACTPREC_BLAS", status=3)
        self.assertFalse((self.folder / "w").exists())
        self.actprec("model m --quick")


main()

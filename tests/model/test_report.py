"""Figures that can be worked out by hand, and the report, gate and files that are made of them."""
import csv
import json
import math
import xml.etree.ElementTree as xml

from checkpoints import FEED_FORWARD_STAGES, Block, entry, random_block, save, tensors_of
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
        self.assertEqual([rows[stage]["units_over"] for stage in FEED_FORWARD_STAGES], [None, 1, 0, 1, None, None])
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
        self.save("t5", [one_unit(size) for size in (6400.0, 6470.0, 6560.0)])
        rows = [row for row in self.rows("model m --fmt fp16 --fail-on reachable", status=1) if row["stage"] == "out"]
        self.assertEqual([(row["verdict"], row["passed"]) for row in rows], [("safe", True), ("open", True), ("reachable", False)])
        text = self.text("--fmt fp16 --fail-on unproved --junit j.xml", status=1)
        for words in ("fp16 can overflow at out in 1 block: out of block 2 reaches 65,599", "Real text may never",
                      "Gate failed: 4 of ", "residual in 2 blocks", "fused attention", "$ actprec model m --fix m-fp16"):
            self.assertIn(words, text)
        cases = xml.parse(self.folder / "j.xml").findall(".//testcase")
        self.assertEqual([case.find("failure") is not None for case in cases if ", out in" in case.get("name")], [False, True, True])
        self.assertIn("Gate passed", self.text("--fmt bf16 --fail-on unproved"))
        self.assertIn("a full run may prove more", self.text("--fmt fp16 --quick"))

    def test_rounding_counts_where_a_sum_cancels(self):
        """The two units are equal, so the output is the sum of their weights' errors, times 10,000."""
        self.save("t5", [Block(pre=[[3e3, 0, 4e3, 0], [3e3, 0, 4e3, 0]], out=[[5e3, -5e3]] * 4)])
        wide, narrow = (self.stages(f"--fmt {name} --fn leaky_relu:alpha=1")["out"] for name in ("e5m2", "fp16"))
        self.assertEqual((wide["verdict"], narrow["verdict"]), ("safe", "open"))
        self.assertIn("rounding to the format can raise it", self.text("--fmt fp16 --fn leaky_relu:alpha=1"))

    def test_attention_by_hand(self):
        """q and k are 6 and 10 times a coordinate of z, and v is 2 times one. Each has a radius of 2."""
        tensors = tensors_of("llama", [Block(pre=[[0.0] * 4], up=[[0.0] * 4], out=[[0.0]] * 4)])
        for name, size in {"q": 6.0, "k": 10.0, "v": 2.0, "o": -7.0}.items():
            tensors[f"model.layers.0.self_attn.{name}_proj.weight"] = entry([[size * (i == j) for j in range(4)] for i in range(4)])
        tensors["model.embed_tokens.weight"] = entry([[1.0, 0, 0, 0], [-3.0, 0, 0, 0]])
        for rope, factor in ({}, 1), ({"rope_scaling": {"rope_type": "yarn", "factor": math.e}}, 1.1):
            save(self.folder / "m", "llama", tensors, **rope)
            rows = self.stages("--fmt fp16")
            wanted = {"weights": 10, "embedding": 3, "q": 12 * math.sqrt(2) * factor, "v": 4, "scores": 240 * factor**2}
            for stage, bound in (wanted | {"attention_out": 28, "residual": 31, "final_norm": 2}).items():
                self.assertTrue(bound <= rows[stage]["bound"] <= 1.01 * bound, rows[stage])

    def test_pixels_are_unbounded_without_a_range(self):
        tensors = tensors_of("vit", [Block(pre=[[0.0] * 2], out=[[0.0]] * 2)])
        save(self.folder / "m", "vit", tensors | {"vit.embeddings.patch_embeddings.projection.weight": entry([[3.0, -4], [0, 0]])})
        self.assertEqual([self.stages("--fmt bf16")["residual"][key] for key in ("bound", "verdict")], ["inf", "open"])
        self.assertIn("--range", self.text("--fmt fp16 --fail-on unproved", status=1))
        self.assertClose(self.stages("--fmt fp16 --range 1:2 --fail-on unproved")["embedding"]["bound"], 5, 1e-6)

    def test_quick_never_says_that_out_is_reached(self):
        self.save("t5", [one_unit(1e4)])
        row = self.stages("--fmt fp16 --quick")["out"]
        self.assertEqual((row["reached"], row["verdict"]), (None, "open"))
        self.refused("model m --fmt fp16 --quick --fail-on reachable", "--quick", "unproved")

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
        self.assertEqual(self.text("--fmt fp16 --all").count(".DenseReluDense.wi "), 80)

    def test_json_csv_and_plot(self):
        self.save("t5", [one_unit(1.0), one_unit(100.0)])
        document = json.loads(self.actprec("model m --json --plot p.svg").stdout)
        self.assertIn(document["summary"], self.text(""))
        worst = document["findings"][0]
        (row,) = (document["results"][index] for index in document["findings"][1]["rows"])
        self.assertEqual((worst["kind"], row["block"], row["stage"], row["format"]), ("safe", 1, "out", "e4m3"))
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
                              ("--range 0:1", "pixels"), ("--witness -", "--witness"), ("m", "one checkpoint")):
            self.refused(f"model m {options}", word)
        for output in ("--witness m/model.safetensors", "-o m/config.json"):
            self.refused(f"model m {output}", "overwrite")
        self.environment["ACTPREC_BLAS"] = "libm.so.6"
        self.refused("model m --witness w", "ACTPREC_BLAS", status=3)
        self.assertFalse((self.folder / "w").exists())
        self.actprec("model m --quick")


main()

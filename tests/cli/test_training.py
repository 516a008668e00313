"""`tensor` on gated units, gradients and rotated tensors, over steps, and on recorded histograms."""

import collections
import json
import math
import struct

from harness import main
from recipes import TensorCase, gaussian, heavy_tailed, model
from tensors import fp32, npy


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def rotated(values):
    signs = [1 if i in (0, 1, 2, 4, 11, 13) else -1 for i in range(16)]
    return [
        fp32(math.fsum(values[run + i] * signs[i] * (-1) ** (i & j).bit_count() for i in range(16)) / 4)
        for run in range(0, len(values), 16)
        for j in range(16)
    ]


class Pairs(TensorCase):
    SHAPE = (6, 48)
    X, U, G = gaussian(288, 3), heavy_tailed(288), heavy_tailed(288, 1e-4, seed=1)

    def setUp(self):
        super().setUp()
        for name, values in ("x", self.X), ("u", self.U), ("g", self.G):
            self.save(values, self.SHAPE, f"{name}.npy")

    def assertStores(self, options, element, file="x.npy"):
        values = [fp32(element(*inputs)) for inputs in zip(self.X, self.U, self.G)]
        self.assertModelled(values, self.SHAPE, ["e4m3"], "tensor,tile:4", options, file)

    def test_each_factor_is_rounded_in_turn(self):
        swiglu = "--fn swiglu --up-file u.npy"
        self.assertStores(swiglu, lambda x, u, g: fp32(x * sigmoid(x)) * u)
        self.assertStores("--def 'u*x/(1+exp(-x))' --up-file u.npy", lambda x, u, g: fp32(x * sigmoid(x)) * u)
        self.assertStores(
            f"{swiglu} --order grad --incoming-file g.npy",
            lambda x, u, g: fp32(fp32(sigmoid(x) * (1 + x * sigmoid(-x))) * u) * g,
        )
        self.assertStores(f"{swiglu} --order grad_up --incoming-file g.npy", lambda x, u, g: fp32(x * sigmoid(x)) * g)
        self.assertStores("--fn sqrelu --order grad --incoming 0.3", lambda x, u, g: 2 * max(x, 0) * fp32(0.3))

    def test_a_unit_that_changes_u_too(self):
        unit = "--def 'relu(x)*(clamp(u,-2,2)+1)' --up-file u.npy"
        self.assertStores(unit, lambda x, u, g: max(x, 0) * fp32(max(-2, min(u, 2)) + 1))
        self.assertStores(f"{unit} --order grad_up", lambda x, u, g: max(x, 0) * (abs(u) < 2))

    def test_halves_in_any_layout(self):
        rows = [self.X[start : start + 48] + self.U[start : start + 48] for start in range(0, 288, 48)]
        by_column = [value for column in zip(*rows) for value in column]
        by_row = [value for row in rows for value in row]
        for data in npy(by_row, (6, 96), ">f4"), npy(by_row, (6, 96), "<f8"), npy(by_column, (6, 96), fortran=True):
            (self.folder / "fused.npy").write_bytes(data)
            self.assertStores("--fn reglu --up halves", lambda x, u, g: max(x, 0) * u, "fused.npy")
        self.save([2, -1, 3, 5], descr="<f2")
        self.assertEqual(self.row("tensor x.npy --fn reglu --up halves --fmt bf16")["amax"], 6)

    def test_the_rotation(self):
        self.assertModelled(
            rotated([max(x, 0) for x in self.X]), self.SHAPE, ["e2m1"], "nvfp4,block:5", "--fn relu --hadamard 16"
        )

    def test_the_rotation_where_blocks_cross_chunks(self):
        values = [0.0] * 66_000
        values[65_400:65_688] = self.X
        self.save(values)
        self.assertModelled(
            [0.0] * 65_392 + rotated(values[65_392:]), (66_000,), ["e2m1"], "block:100", "--hadamard 16"
        )

    def test_names_pair_in_natural_order(self):
        self.save_named({"l10.gate": [1], "l2.gate": [2], "up1": [100], "up03": [7]})
        rows = self.rows("tensor m --fn reglu --tensor '*gate' --up-tensor 'up*' --fmt bf16")
        self.assertEqual([(row["tensor"], row["amax"]) for row in rows], [("l10.gate", 7), ("l2.gate", 200)])

    def test_any_nonfinite_operand_counts(self):
        self.save_named({"x": [-1, 1, math.inf, 2], "u": [math.inf, 1, 1, 3], "g": [1, math.nan, 1, 1]})
        row = self.row("tensor m --fn reglu --tensor x --up-tensor u --order grad --incoming-tensor g --fmt bf16")
        self.assertEqual((row["nonfinite"], row["amax"]), (3, 3))

    def test_refusals(self):
        self.save_named({"a.gate": [1, 2, 3], "b.gate": [1], "a.up": [1, 2]})
        for line, *words in (
            ("m --fn swiglu --tensor '*gate' --up-tensor '*up'", "b.gate", "a.up"),
            ("m --fn swiglu --tensor a.gate --up-tensor a.up", "a.gate", "a.up"),
            ("m --fn swiglu --tensor a.gate --up-tensor nothing", "--up-tensor", "nothing"),
            ("m --fn swiglu --up halves", "a.gate", "odd"),
            ("m --hadamard 16", "a.gate", "3"),
            ("x.npy x.npy --fn swiglu --up-file u.npy", "--up-file", "2"),
            ("x.npy --fn swiglu", "--up-tensor"),
            ("x.npy --up-file u.npy", "--up-file", "--fn"),
            ("x.npy --fn gelu --up-file u.npy", "--up-file", "gelu"),
            ("x.npy --fn swiglu --up 2 --up-file u.npy", "keep one"),
            ("x.npy --def 'tanh(x+u)' --up-file u.npy", "not a gated unit"),
            ("x.npy --fn gelu --order grad_up", "grad_up", "gelu"),
            ("x.npy --fn gelu --incoming 2", "--order grad"),
            ("x.npy --fn gelu --order grad --incoming inf", "--incoming", "inf"),
        ):
            self.refused(f"tensor {line}", *words)


class Steps(TensorCase):
    FILES = "run7_step50 run7_step100 run7_step200"

    def setUp(self):
        super().setUp()
        for name, largest in zip(self.FILES.split(), (10, 30, 40)):
            self.save_named({"calm": [1, 2], "wild": [-1, 1, 2, 3, largest]}, name)

    def test_the_trend_and_the_first_saturation(self):
        document = self.document(f"tensor {self.FILES} --fn sqrelu --fmt e4m3 --scaling none")
        self.assertEqual([file["step"] for file in document["steps"]], [50, 100, 200])
        self.assertEqual([row["first_saturated_step"] for row in document["results"]], [None, 100] * 3)
        for words in "25% of the quadratic branch saturates in wild", "begins at step 100", "from 100 to 1,600":
            self.assertIn(words, document["summary"])
        self.assertRegex(self.actprec(f"tensor {self.FILES} --fn sqrelu").stdout, r"wild .* 100 -> 1,600 +step 100")
        self.actprec(f"tensor {self.FILES} --plot steps.gp")
        self.assertIn("headroom", (self.folder / "steps.gp").read_text())

    def test_files_out_of_order(self):
        self.assertNotIn("natural", self.actprec(f"tensor {self.FILES} --scaling delayed").stderr)
        done = self.actprec("tensor run7_step100 run7_step50 --tensor wild --fmt e4m3 --scaling delayed --json")
        self.assertIn("natural order", done.stderr)
        self.assertEqual([file["step"] for file in json.loads(done.stdout)["steps"]], [1, 2])


class Histograms(TensorCase):
    def record(self, tensors, name="fp32", **more):
        lines = [{"actprec_histograms": 1}]
        for key, values in tensors.items():
            if name == "fp32":
                codes = struct.unpack(f"{len(values)}I", struct.pack(f"{len(values)}f", *values))
                counts = collections.Counter(code >> 16 | (code & 0xFFFF != 0) for code in codes)
            else:
                counts = collections.Counter(struct.unpack(f"{len(values)}H", struct.pack(f"{len(values)}e", *values)))
            lines.append(
                {
                    "name": key,
                    "format": name,
                    "amax": max(abs(v) for v in values if math.isfinite(v)),
                    "patterns": list(counts),
                    "counts": list(counts.values()),
                    **more,
                }
            )
        (self.folder / "h").write_text("".join(json.dumps(line) + "\n" for line in lines))

    def test_sixteen_bit_elements_give_exact_figures(self):
        values = [struct.unpack("e", struct.pack("e", v))[0] for v in heavy_tailed(500)] * 2 + [0.0]
        self.record({"fc": values}, "fp16")
        self.assertModelled(values, (1001,), ["e4m3", "e2m1:sr"], "none,static:3", file="h")

    def test_wider_elements_give_exact_counts_and_estimated_errors(self):
        values = heavy_tailed(3000, 0.05) + [464.0, fp32(464.001), 2.0**-10, fp32(2.0**-10 * 1.000001)]
        self.record({"fc": values})
        for row in self.rows("tensor h --fmt e4m3:sat,fp16"):
            want = model(values, (3004,), row["format"], "none")
            self.assertFigures(row, {key: want[key] for key in ("amax", "saturated", "lost")})
            self.assertClose(row["relative_error"], want["relative_error"], 0.2, 2**-11)
            self.assertTrue(row["estimated"] and row["relative_error"] > 0)

    def test_the_first_overflow_is_in_the_order_of_the_file(self):
        self.record({"z": [1], "y": [1, 7e4], "x": [9e4], "w": [1, math.inf]}, steps=[[0, 1], [1, 7e4], [2, "inf"]])
        document = self.document("tensor h --fmt fp16")
        (finding,) = (finding for finding in document["findings"] if finding["kind"] == "first_overflow")
        first = document["results"][finding["rows"][0]]
        self.assertEqual((first["tensor"], first["first_saturated_step"]), ("y", 1))
        self.assertIn(finding["text"], document["summary"])
        self.assertIn('actprec.trial(model, "fp16", inputs, fix=True)', self.actprec("tensor h --fmt fp16").stdout)

    def test_an_operation_counts_only_its_large_elements(self):
        self.record({"a/mm": [4e4, 7e4, 9e4]}, role="operation", elements=1000, counted_from=32768)
        (row,) = self.rows("tensor h --fmt fp16")
        self.assertEqual([row[key] for key in ("elements", "saturated", "lost", "held")], [1000, 2, None, False])
        self.assertEqual(self.actprec("tensor h --fmt fp16 --fail-on saturated:0.002").returncode, 0)
        # Four times larger, elements that were never counted may saturate too.
        self.actprec("tensor h --fmt fp16 --scaling static:4 --fail-on saturated:0.5", status=1)
        self.refused("tensor h --fmt e4m3", "nothing to judge")

    def test_refusals(self):
        self.record({"fc": [1]})
        self.save([1])
        for options in "--fn relu", "--scaling mx", "--scaling tensor", "x.npy", "--tensor other":
            self.refused(f"tensor h {options}", "histogram")
        for fault in {"amax": 2}, {"counts": [0]}, {"patterns": [65536]}, {"patterns": []}, {"format": "e4m3"}:
            self.record({"fc": [1]}, **fault)
            self.refused("tensor h", "h, line 2")


main()

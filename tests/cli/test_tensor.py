"""The recipes against a plain model of each; the report, the gate and the picture; and --data."""
import collections
import math
import random

from harness import Case, main
from tensors import floats, fp32, npy, safetensors

FLT_MAX = fp32(3.4028234e38)
# Fraction bits, least normal exponent, largest value.
FORMATS = {"e4m3": (3, -6, 448), "e5m2": (2, -14, 57344), "e2m1": (1, 0, 6), "bf16": (7, -126, 255 * 2.0**120)}


def exponent(value):
    return math.frexp(value)[1] - 1 if value else -999


def cast(value, name):
    """The saturating cast, and whether it saturated."""
    bits, emin, most = FORMATS[name]
    step = 2.0**(max(exponent(value), emin) - bits)
    rounded = value if math.isinf(value) else round(value / step) * step
    return max(-most, min(most, rounded)), abs(rounded) > most


def quotient(a, b):
    return min(fp32(a / b), FLT_MAX) if b else FLT_MAX


def scaling(recipe, most, amax, whole):
    """The multiplier, and what a stored 1 stands for."""
    if recipe == "nvfp4":
        outer = quotient(448 * 6, whole)
        inner = cast(fp32(amax * fp32(outer * fp32(1 / 6))), "e4m3")[0]
        return quotient(1, fp32(inner * fp32(1 / outer))), inner / outer
    if recipe.startswith("mx"):
        ratio = fp32(amax * fp32(1 / most))
        power = exponent(amax) - exponent(most) if recipe == "mx" else math.ceil(math.log2(ratio)) if ratio else -127
        return 2.0**-max(power, -127), 2.0**max(power, -127)
    scale = 1 if recipe == "none" or not amax else quotient(most, whole if recipe == "tensor" else amax)
    return scale, 1 / scale


def model(values, length, name, recipe):
    name = "e2m1" if recipe == "nvfp4" else name
    size = int(recipe[6:]) if recipe.startswith("block") else {"mx": 32, "mx:ceil": 32, "nvfp4": 16}.get(recipe, length)
    whole, saturated, lost, squares = max(map(abs, values)), 0, 0, 0
    for row in range(0, len(values), length):
        for start in range(row, row + length, size):
            block = values[start:min(start + size, row + length)]
            multiplier, unit = scaling(recipe, FORMATS[name][2], max(map(abs, block)), whole)
            for value in filter(None, block):
                stored, over = cast(fp32(value * multiplier), name)
                saturated += over
                lost += stored * unit == 0
                squares += (stored * unit - value)**2
    return saturated, lost, math.sqrt(squares / math.fsum(v * v for v in values))


def heavy_tailed(count, scale=1.0):
    draw = random.Random(count)
    return [fp32(scale * draw.gauss(0, 1) / draw.gauss(0, 1)) for _ in range(count)]


class TensorCase(Case):
    def save(self, values, shape=None, name="x.npy", descr="<f4"):
        (self.folder / name).write_bytes(npy(values, shape, descr))


class Recipes(TensorCase):
    def assertModelled(self, values, length, formats, recipes, options=""):
        rows = self.rows(f"tensor x.npy --fmt {','.join(f + ':sat' for f in formats)} --scaling {recipes} {options}")
        pairs = [(name, recipe) for name in formats for recipe in recipes.split(",")]
        self.assertEqual(len(rows), len(pairs))
        for row, (name, recipe) in zip(rows, pairs):
            saturated, lost, error = model(values, length, name, recipe)
            self.assertEqual((row["scaling"], row["saturated"], row["lost"]), (recipe, saturated, lost), name)
            self.assertEqual((row["amax"], row["true_zero"]), (max(map(abs, values)), values.count(0)))
            self.assertClose(row["relative_error"], error, 1e-9)

    def test_every_recipe_at_ordinary_and_extreme_scales(self):
        for scale in 1, 1e-42, 1e-36, 1e34:
            values = heavy_tailed(700, scale)
            values[100:200] = [0.0] * 100
            self.save(values, (7, 100))
            self.assertModelled(values, 100, FORMATS, "none,tensor,block:1,block:7,block:128,mx,mx:ceil,nvfp4")

    def test_the_function_comes_first(self):
        values = heavy_tailed(2000)
        self.save(values)
        for options in "--fn sqrelu", "--def 'relu(x)*x'", "--fn reglu --up x":
            self.assertModelled([fp32(max(v, 0)**2) for v in values], 2000, ["e4m3"], "tensor,mx", options)

    def test_blocks_that_cross_chunks_and_threads(self):
        values = [0.0] * 280_002
        values[::41] = heavy_tailed(len(values[::41]))
        self.save(values, (2, 140_001))
        for recipes in "mx,block:50000", "block:140000":
            self.assertModelled(values, 140_001, ["e2m1"], recipes)
        outputs = {self.actprec(f"tensor x.npy --fn gelu --json --threads {n}").stdout for n in (1, 3)}
        self.assertEqual(len(outputs), 1)

    def test_overflow_is_judged_after_rounding(self):
        self.save([464, 464.001, 479.99, 480, -448.001])
        rows = self.rows("tensor x.npy --fmt e4m3,e4m3:rna,e4m3:rtz,e4m3:up,e4m3:down --scaling none")
        self.assertEqual([row["saturated"] for row in rows], [3, 4, 1, 4, 2])
        self.assertEqual(rows[0]["relative_error"], "nan")

    def test_delayed_scaling_remembers_by_name(self):
        for step, amax in enumerate([1000, 0, 0, 900, 950]):
            entries = {"a": ("F32", [1], floats([amax])), "b": ("F32", [1], floats([1e6]))}
            (self.folder / str(step)).write_bytes(safetensors(entries))
        rows = [r for r in self.rows("tensor 0 1 2 3 4 --fmt e4m3 --scaling delayed,delayed:1") if r["tensor"] == "a"]
        self.assertEqual([row["saturated"] for row in rows[0::2]], [1, 0, 0, 0, 0])
        self.assertClose(rows[0]["relative_error"], 1 - 448 / 1000)
        # 900 is scaled by the old 448/1000 to 403.2 and rounds to 416; 950 then meets 448/900, and saturates.
        self.assertClose(rows[7]["relative_error"], 416 / 403.2 - 1, 1e-5)
        self.assertEqual([row["saturated"] for row in rows[1::2]], [1, 0, 0, 0, 1])

    def test_nonfinite_elements_are_in_no_other_figure(self):
        self.save([math.nan, -math.inf, 1e30, -1, 2])
        row = self.row("tensor x.npy --fn sqrelu --fmt e4m3 --scaling tensor")
        self.assertEqual([row[key] for key in ("elements", "nonfinite", "amax", "true_zero", "relative_error")],
                         [5, 3, 4, 1, 0])
        self.save([math.nan])
        row = self.row("tensor x.npy --fmt e4m3 --scaling nvfp4")
        self.assertEqual((row["amax"], row["relative_error"]), (None, None))


class Report(TensorCase):
    def test_lost_nonzeros_outweigh_a_perfect_norm(self):
        easy, hard = floats([1] * 64), floats([448 * 2**20] + [0] * 31 + [1.1] * 32)
        (self.folder / "m").write_bytes(safetensors({"easy": ("F32", [64], easy), "hard": ("F32", [64], hard)}))
        text = self.actprec("tensor m --fmt e4m3,bf16 --scaling tensor,mx").stdout
        self.assertIn("held by e4m3 with mx scaling", text.splitlines()[0])
        self.assertLess(text.index("\nhard\n"), text.index("\neasy\n"))
        self.assertIn("Use e4m3 with mx scaling", text.splitlines()[-1])
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertIn("Nothing tried holds", self.actprec("tensor m --fmt e4m3 --scaling tensor").stdout)

    def test_default_recipes_suit_the_format(self):
        self.save([1])
        for name, want in ("e2m1", "none tensor mx mx:ceil nvfp4"), ("bf16", "none"):
            self.assertEqual([row["scaling"] for row in self.rows(f"tensor x.npy --fmt {name}")], want.split())
        self.assertIn("delayed", [row["scaling"] for row in self.rows("tensor x.npy x.npy --fmt e4m3")])

    def test_gates(self):
        self.save([896, 1e-9, 1, 0])
        for gate, status in (("--fail-on saturated", 1), ("--fail-on saturated:0.25,lost:0.25", 0),
                             ("--fail-on lost:0.24", 1), ("--fail-on nonfinite", 0), ("--max-relative-error 0.5", 0),
                             ("--max-relative-error 0.49", 1)):
            self.assertEqual(self.row(f"tensor x.npy --fmt e4m3:sat --scaling none {gate}", status=status)["passed"],
                             not status)
        text = self.actprec("tensor x.npy --fmt e4m3 --scaling none --max-relative-error 9", status=1).stdout
        self.assertIn("relative error nan", text)

    def test_the_picture(self):
        self.save(heavy_tailed(100))
        self.actprec("tensor x.npy --fmt e4m3,e5m2 --plot h.svg")
        self.assertIn("e5m2, tensor scaling", (self.folder / "h.svg").read_text())

    def test_bad_options(self):
        self.save([1])
        for option, text in (("--scaling", "block"), ("--scaling", "block:0"), ("--scaling", "tensr"),
                             ("--scaling", "mx:up"), ("--scaling", "delayed:-1"), ("--fail-on", "overflow"),
                             ("--fail-on", "lost:2"), ("--max-relative-error", "-1"), ("--stored", "e9"),
                             ("--fn", "relu,gelu"), ("--tensor", "fc1"), ("--threads", "0")):
            self.refused(f"tensor x.npy {option} {text}", option, text)
        self.refused("tensor x.npy --fn swiglu", "--up")
        self.refused("tensor", "name a tensor file")


class Data(TensorCase):
    SWEEP = "--fn sqrelu --fmt e4m3 --order value --compute fp32 --data x.npy"

    def test_each_finite_element_weighs_the_same(self):
        self.save([30, 30, 1, -1, math.nan], descr="<f2")
        row = self.row(self.SWEEP)
        self.assertEqual((row["inputs"], row["input"]), (4, "fp16"))
        self.assertEqual((row["classes"]["overflow"]["count"], row["classes"]["overflow"]["probability"]), (2, 0.5))
        self.actprec(self.SWEEP + " --fail-on overflow:0.4", status=1)

    def test_elements_are_rounded_once_and_saturate(self):
        self.save([1 + 2**-8 + 2**-40, 1e300, -0.0, 0.0], descr="<f8")
        lines = self.actprec("table --fn relu --fmt fp32 --in bf16 --data x.npy").stdout.splitlines()[1:]
        self.assertEqual([float(line.split(",")[0]) for line in lines], [0, 0, 1 + 2**-7, FORMATS["bf16"][2]])

    def test_more_elements_than_are_sorted_at_once(self):
        values = heavy_tailed(5000) * 220 + [0.0, -0.0, 1e30]
        self.save(values)
        row = self.row(self.SWEEP)
        counts = collections.Counter("overflow" if v * v > 464 and v > 0 else "true_zero" if v <= 0 else "" for v in values)
        self.assertEqual(row["inputs"], len(values))
        for name in "overflow", "true_zero":
            self.assertEqual(row["classes"][name]["count"], counts[name])

    def test_refusals(self):
        self.save([math.nan])
        self.refused(self.SWEEP, "x.npy", "no finite element")
        self.refused("--fn relu --stored bf16", "--data")


main()

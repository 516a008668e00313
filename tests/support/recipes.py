"""A plain model of the scaling recipes, an element at a time, and a test case that holds `tensor` against it."""

import collections
import json
import math
import random

from harness import Case
from tensors import floats, fp32, npy, safetensors

FLT_MAX = fp32(3.4028234e38)
# Fraction bits, least normal exponent, largest value.
FORMATS = {
    "e4m3": (3, -6, 448),
    "e5m2": (2, -14, 57344),
    "e2m1": (1, 0, 6),
    "bf16": (7, -126, 255 * 2.0**120),
    "fp16": (10, -14, 65504),
}


def exponent(value):
    return math.frexp(value)[1] - 1 if value else -999


def chance_away(steps, negative, mode):
    fraction = steps % 1
    if mode.startswith("sr"):
        return math.floor(fraction * 2 ** int(mode[2:])) / 2 ** int(mode[2:]) if mode[2:] else fraction
    return {
        "rna": fraction >= 0.5,
        "rtz": 0,
        "up": fraction > 0 and not negative,
        "down": fraction > 0 and negative,
    }.get(mode, round(steps) > steps)


def outcomes(value, name):
    """Each (chance, stored value, whether it saturated) of the saturating cast to a format such as "e4m3:sr3"."""
    layout, _, mode = name.partition(":")
    bits, emin, most = FORMATS[layout]
    size = min(abs(value), 2.0**200)
    step = 2.0 ** (max(exponent(size), emin) - bits)
    away, below = chance_away(size / step, value < 0, mode), size // step * step
    return [
        (
            chance,
            math.copysign(0 if mode == "ftz" and rounded < 2.0**emin else min(rounded, most), value),
            rounded > most,
        )
        for chance, rounded in ((1 - away, below), (away, below + step))
        if chance
    ]


def quotient(a, b):
    return min(fp32(a / b), FLT_MAX) if b else FLT_MAX


def scaling(recipe, most, amax, whole):
    """The multiplier, and what a stored 1 stands for."""
    if recipe == "nvfp4":
        outer = quotient(448 * 6, whole)
        ((_, inner, _),) = outcomes(fp32(amax * fp32(outer * fp32(1 / 6))), "e4m3")
        return quotient(1, fp32(inner * fp32(1 / outer))) if inner else 0, inner / outer
    if recipe.startswith("mx"):
        ratio = fp32(amax * fp32(1 / most))
        power = exponent(amax) - exponent(most) if recipe == "mx" else math.ceil(math.log2(ratio)) if ratio else -127
        return 2.0 ** -max(power, -127), 2.0 ** max(power, -127)
    if recipe.startswith("static"):
        scale = fp32(float(recipe[7:]))
    else:
        scale = 1 if recipe == "none" or not amax else quotient(most, amax)
    scale = 2.0 ** exponent(scale) if recipe.endswith("pow2") else scale
    return scale, 1 / scale


def blocks(values, shape, recipe):
    """The non-zeros that share each scale."""
    kind, _, size = recipe.removesuffix(":pow2").partition(":")
    rows, columns = (1, *shape)[-2:]
    if kind in ("none", "static", "tensor"):
        return [list(filter(None, values))]
    width = {"mx": 32, "nvfp4": 16, "row": columns}.get(kind) or int(size)
    height = width if kind == "tile" else 1
    found = collections.defaultdict(list)
    for index, value in enumerate(values):
        if value:
            line, column = divmod(index, columns)
            found[line // rows, line % rows // height, column // width].append(value)
    return found.values()


def model(values, shape, name, recipe, rule=None):
    if recipe == "nvfp4":
        name = "e2m1" + name[name.index(":") :] * (":sr" in name)
    most, whole, sums = FORMATS[name.split(":")[0]][2], max(map(abs, values)), collections.Counter()
    for block in blocks(values, shape, recipe):
        amax = max(map(abs, block))
        multiplier, unit = (rule(amax), 1 / rule(amax)) if rule else scaling(recipe, most, amax, whole)
        for value in block:
            for chance, stored, over in outcomes(fp32(value * multiplier), name):
                sums["saturated"] += chance * over
                sums["lost"] += chance * (stored * unit == 0)
                sums["lost_mass"] += chance * (stored * unit == 0) * abs(value)
                sums["excess"] += chance * (abs(stored * unit) - abs(value))
                sums["squares"] += chance * (stored * unit - value) ** 2
    mass, nonzeros = math.fsum(map(abs, values)), len(values) - values.count(0)
    return {
        "amax": whole,
        "headroom": most / whole,
        "true_zero": values.count(0),
        "broken": 0,
        "saturated": sums["saturated"],
        "saturated_share": sums["saturated"] / nonzeros,
        "lost": sums["lost"],
        "lost_share": sums["lost"] / nonzeros,
        "lost_mass": sums["lost_mass"] / mass,
        "bias": sums["excess"] / mass,
        "relative_error": math.sqrt(sums["squares"] / math.fsum(v * v for v in values)),
    }


def heavy_tailed(count, scale=1.0, seed=0):
    draw = random.Random(count + seed)
    return [fp32(scale * draw.gauss(0, 1) / draw.gauss(0, 1)) for _ in range(count)]


def gaussian(count, scale=1.0):
    draw = random.Random(count)
    return [fp32(draw.gauss(0, scale)) for _ in range(count)]


class TensorCase(Case):
    def save(self, values, shape=None, name="x.npy", descr="<f4"):
        (self.folder / name).write_bytes(npy(values, shape, descr))

    def save_named(self, tensors, name="m"):
        (self.folder / name).write_bytes(safetensors({key: ("F32", [len(v)], floats(v)) for key, v in tensors.items()}))

    def document(self, line, **how):
        return json.loads(self.actprec(line, "--json", **how).stdout)

    def assertFigures(self, row, want):
        for key, value in want.items():
            with self.subTest(format=row["format"], scaling=row["scaling"], key=key):
                self.assertClose(row[key], value, 1e-9, 1e-14 * (key == "bias"))

    def assertModelled(self, values, shape, formats, recipes, options="", file="x.npy"):
        """`values` are what the options make of the file."""
        names = [name if ":" in name else name + ":sat" for name in formats]
        rows = self.rows(f"tensor {file} --fmt {','.join(names)} --scaling {recipes} {options}")
        pairs = [(name, recipe) for name in names for recipe in recipes.split(",")]
        self.assertEqual([row["scaling"] for row in rows], [recipe for _, recipe in pairs])
        for row, (name, recipe) in zip(rows, pairs):
            self.assertFigures(row, model(values, shape, name, recipe))

"""Writes reports/choosing.md and its figures.

usage: write.py ACTPREC
"""
import sys
from pathlib import Path

from page import Page, Result, Row, number, share

REPORTS = Path(__file__).resolve().parents[1]
NAMES = {"sqrelu": "squared ReLU", "gelu": "GELU", "swiglu": "SwiGLU", "relu": "ReLU"}
RIVALS = ["sqrelu", "gelu", "swiglu"]
FORMATS = ["e4m3", "e5m2", "fp16"]
ORDERS = {"value": "value", "grad": "gradient in x"}


def safe_scale(sweep: Result, function: str, format_name: str, order: str = "value") -> float | None:
    return sweep.one(function=function, format=format_name, order=order)["classes"]["overflow"]["safe_scale"]


def lost(row: Row) -> float:
    """The share of the non-zero results that are stored as zero."""
    chance = {name: figures["probability"] for name, figures in row["classes"].items()}
    return (chance["underflow_zero"] + chance["spurious_zero"]) / (1 - chance["true_zero"])


def first_overflow(row: Row) -> str:
    overflow = row["classes"]["overflow"]
    if overflow["count"] == 0:
        return "never"
    if overflow["thresholds"] is None:
        return f"\\|x\\| = \\|u\\| = {number(overflow['least_equal_magnitude'], 5)}"
    return f"x = {number(overflow['thresholds'][0], 5)}"


def draw(page: Page, caption: str, options: str, name: str) -> None:
    """`options` ends in the one that takes the picture's path."""
    page.run(f"{options} choosing/{name}")
    page.figure(caption, f"choosing/{name}")
    page.commands(f"actprec {options} {name}")


def write_answer(page: Page, sweep: Result) -> None:
    scale = {(f, m): number(safe_scale(sweep, f, m)) for f in RIVALS for m in FORMATS}
    loss = {(f, m): lost(sweep.one(function=f, format=m, order="value")) for f in RIVALS for m in FORMATS}
    page.heading("Squared ReLU, GELU or SwiGLU in FP8 and FP16", 1)
    page.bullets(
        f"""**What scale is safe?** Stored in e4m3 without a scale, one result in a million overflows when the inputs'
        standard deviation, sigma, reaches {scale['sqrelu', 'e4m3']} for squared ReLU, {scale['swiglu', 'e4m3']} for
        SwiGLU and {scale['gelu', 'e4m3']} for GELU. In fp16 the figures are {scale['sqrelu', 'fp16']},
        {scale['swiglu', 'fp16']} and {scale['gelu', 'fp16']}. SwiGLU grows quadratically too, so it has little more
        room than squared ReLU.""",
        f"""**What is lost?** At sigma 1, e4m3 stores {share(loss['sqrelu', 'e4m3'])} of squared ReLU's non-zero results
        as zero, {share(loss['swiglu', 'e4m3'])} of SwiGLU's and {share(loss['gelu', 'e4m3'])} of GELU's. In fp16 none
        of them loses more than {share(max(loss[f, 'fp16'] for f in RIVALS))}.""",
        """**What should I watch?** For squared ReLU, each layer's largest pre-activation; for SwiGLU, the largest
        product of its two inputs. Under a scale, watch the non-zeros that are stored as zero as well as the norm of the
        error. Squared ReLU also needs normalisation between layers: no weight variance holds it steady.""",
        """**Which one?** On range, GELU, by far. Either of the others needs a scale in FP8, and in fp16
        needs its pre-activations kept under the limits below. Nothing here measures which trains the better
        model.""")
    page.text("""These figures are for normal inputs, and for SwiGLU two independent ones. Real layers can have far
        heavier tails: see [real activations](real-activations.md), which also compares scaling recipes.
        `make reports` rebuilds this page.""")


def write_scale(page: Page, sweep: Result) -> None:
    page.heading("What scale is safe")
    page.text("""The inputs are bf16, the kernel computes in fp32, and the result is stored in the format. Every input
        is run, and for SwiGLU every pair. The safe sigma is the one at which one result in a million overflows.""")
    page.table(["Function", "Format", "Value overflows from", "Safe sigma, value", "Safe sigma, gradient in x"],
               ([NAMES[f], m, first_overflow(sweep.one(function=f, format=m, order="value")),
                 *(number(safe_scale(sweep, f, m, order)).replace("none", "any") for order in ORDERS)]
                for f in RIVALS for m in FORMATS), labels=2)
    page.commands(sweep.command)
    draw(page, "Overflow and underflow against sigma",
         "plot --kind saturation --fn sqrelu,gelu --fmt e4m3,fp16 --in bf16 --compute fp32 --order value -o",
         "saturation.svg")
    tied = page.measure("--fn reglu,swiglu --up x --fmt e4m3 --in bf16 --compute fp32 --order value")
    page.text(f"""SwiGLU's extra room comes only from its inputs being independent. With u tied to x, its safe sigma in
        e4m3 falls to {number(safe_scale(tied, 'swiglu', 'e4m3'))}. ReGLU with tied inputs is squared ReLU, and has
        {number(safe_scale(tied, 'reglu', 'e4m3'))}. On the map, overflow lies beyond a curve of constant product.""")
    page.commands(tied.command)
    draw(page, "SwiGLU in e4m3 over both inputs", "plot --fn swiglu --fmt e4m3 --compute fp32 --order value -o",
         "swiglu.png")


def write_loss(page: Page, sweep: Result) -> None:
    page.heading("What is lost")
    page.text("""At sigma 1. "Lost" is the share of the non-zero results that are stored as zero: `underflow_zero` plus
        `spurious_zero`, over what is not a `true_zero`. Subnormal results keep fewer bits; their share is of all
        inputs. The mean error is weighted by probability, and exact zeros pull squared ReLU's down.""")
    rows = ((f, m, sweep.one(function=f, format=m, order="value"), sweep.one(function=f, format=m, order="grad"))
            for f in RIVALS for m in FORMATS)
    page.table(["Function", "Format", "Values lost", "Subnormal", "Mean error, ULP", "Gradients lost"],
               ([NAMES[f], m, share(lost(value)), share(value["classes"]["subnormal"]["probability"]),
                 number(value["ulp"]["weighted_mean"], 2), share(lost(grad))] for f, m, value, grad in rows), labels=2)
    page.commands(sweep.command)
    small = page.measure("--fn sqrelu,gelu --fmt e4m3 --in bf16 --compute fp32 --order value --dist normal:0,0.1")
    large = page.measure("--fn gelu --fmt e4m3 --in bf16 --compute fp32 --order value --dist normal:0,4")
    page.text(f"""Shrinking the inputs to avoid overflow costs at the other end. At sigma 0.1, e4m3 loses
        {share(lost(small.one(function='sqrelu')))} of squared ReLU's non-zeros and
        {share(lost(small.one(function='gelu')))} of GELU's. GELU also loses its negative tail, and more of it as the
        inputs grow: {share(lost(large.one()))} of its non-zeros at sigma 4. Those results are tiny beside the rest, and
        ReLU would make them zero by design.""")
    page.commands(small.command, large.command)


def fate(row: Row) -> str:
    layers = row["layers"]
    beyond = next((layer["layer"] for layer in layers
                   if (layer["input_overflow_probability"] or 0) > row["risk"]), None)
    events = [(row["first_unsafe_layer"], "overflows"), (beyond, "inputs overflow"),
              (row["first_vanished_layer"], "vanishes")]
    happened = [(layer, what) for layer, what in events if layer]
    if not happened:
        return f"q = {number(layers[-1]['mean_square'], 2)}"
    layer, what = min(happened, key=lambda event: event[0])
    return f"{what} at layer {layer}"


def write_depth(page: Page) -> None:
    formats = [*FORMATS, "bf16"]
    runs = {gain: page.measure(f"depth --fn relu,gelu,sqrelu --fmt {','.join(formats)} --layers 32 --gain {gain}")
            for gain in (0.5, 1, 2)}
    relu, gelu, squared = (runs[1].one(function=f, format="bf16") for f in ("relu", "gelu", "sqrelu"))
    page.heading("Depth")
    page.text(f"""This models wide layers at initialisation, without normalisation or residual paths. The weights have
        variance gain/fan-in, and q is the signal's mean square, which starts at 1. With gain 1, ReLU halves q at each
        layer; He's gain of {number(relu['steady_gain'])} holds it. Squared ReLU keeps q at 1 only with a gain of
        {number(squared['steady_gain'])}, and each layer then multiplies any departure by
        {number(squared['steady_slope'])}. That factor is at least {number(squared['least_slope'])} at every scale
        tried, so no gain is stable. For GELU the gain is {number(gelu['steady_gain'])} and the factor
        {number(gelu['steady_slope'])}. The table gives q after 32 layers, or what ends the signal sooner.""")
    page.table(["Function", "Gain", *formats],
               ([NAMES[f], gain, *(fate(run.one(function=f, format=m)) for m in formats)]
                for f in ("relu", "gelu", "sqrelu") for gain, run in runs.items()))
    page.commands(*(run.command for run in runs.values()))
    draw(page, "The signal through 32 layers",
         "depth --fn relu,gelu,sqrelu --fmt e4m3,fp16 --layers 32 --gain 1 --plot", "depth.svg")
    dead = {bias: page.measure(f"depth --fn relu --fmt bf16 --layers 1 --bias {bias} --fan-in 20 --samples 1000")
            for bias in (-3, -4, -5)}
    page.text("""A negative bias kills ReLU and squared ReLU units alike: a unit whose input is never positive gets no
        gradient. With gain 2, fan-in 20 and 1,000 samples:""")
    page.table(["Bias", *map(str, dead)], [["Dead units", *(share(run.one()["dead_share"]) for run in dead.values())]])
    page.commands(*(run.command for run in dead.values()))


def write_kink(page: Page) -> None:
    kinks = page.measure("--fn relu --fmt e2m1,e4m3,e5m2,fp16,bf16 --order grad --compute fp32")
    page.heading("ReLU at zero")
    page.text("""The convention for ReLU's derivative at zero matters as often as an input rounds to exactly zero.
        Squared ReLU's derivative is 0 from both sides, and GELU and SwiGLU are smooth. At sigma 1:""")
    page.table(["Input format", *(row["format"] for row in kinks.rows)],
               [["Exactly at the kink", *(share(row["kinks"]["probability"]) for row in kinks.rows)]])
    page.commands(kinks.command)
    spellings = page.measure("--fn relu --impl all --fmt fp16 --order value --compute native")
    page.text("ReLU's other spellings fail where `max(x,0)` does not. With every step in fp16:")
    page.table(["Formula", "Not finite, though the result fits", "At x = -inf"],
               ([f"`{row['formula']}`",
                 ", ".join(f"x from {lo:,.0f} to {hi:,.0f}"
                           for lo, hi in row["classes"]["spurious_nonfinite"]["ranges"]) or "nowhere",
                 next(at["computed"] for at in row["special"] if at["x"] == "-inf")]
                for row in spellings.rows if row["impl"] != "stable"), labels=2)
    page.commands(spellings.command)


def write_substitutes(page: Page) -> None:
    runs = [page.measure(f"compare {operands}") for operands in (
        "gelu_tanh gelu", "quick_gelu gelu", "silu gelu", "softplus:beta=4 relu", "squareplus softplus --fit b",
        "squareplus softplus --fit b --above")]
    page.heading("How close the substitutes are")
    page.text("As mathematics, with nothing rounded, for x from -64 to 64:")
    page.table(["Command", "Fitted", "Largest difference", "At x"],
               ([f"`{run.command.removesuffix(' --json')}`",
                 "".join(f"{name} = {value:.8f}" for name, value in run.one().get("fit", {}).items()),
                 number(run.one()["max_abs_difference"], 5), number(run.one()["at"], 4)] for run in runs), labels=2)
    draw(page, "GELU's tanh form minus GELU", "compare gelu_tanh gelu --range -6:6 --plot", "gelu-tanh.svg")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    page = Page(Path(sys.argv[1]), REPORTS)
    sweep = page.measure(f"--fn {','.join(RIVALS)} --fmt {','.join(FORMATS)} --in bf16 --compute fp32")
    write_answer(page, sweep)
    write_scale(page, sweep)
    write_loss(page, sweep)
    write_depth(page)
    write_kink(page)
    write_substitutes(page)
    page.save(REPORTS / "choosing.md")


if __name__ == "__main__":
    main()

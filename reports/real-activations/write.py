"""Writes reports/real-activations.md from the files that train.py and capture.py saved.

usage: write.py ACTPREC FOLDER
"""

import json
import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import check
import torch
import train
import transformers
from capture import PASSAGES, TOKENS
from page import Page, Result, Row, number, share
from safetensors.torch import load_file

REPORTS = Path(__file__).resolve().parents[1]
NAMES = {"relu": "ReLU", "gelu_tanh": "GELU", "sqrelu": "squared ReLU", "swiglu": "SwiGLU"}
OWN_FUNCTION = {"t5-small": "relu", "gpt2": "gelu_tanh"}
STEPS = range(0, train.STEPS + 1, train.SAVE_EVERY)
SHOWN_STEPS = STEPS[::2]
RECIPES = ["none", "static:4", "delayed", "tensor", "row:pow2", "block:128", "mx", "mx:ceil"]
GRADIENT_STORAGES = [
    ("--fmt e5m2", "tensor"),
    ("--fmt e4m3", "tensor"),
    ("--fmt e4m3", "mx:ceil"),
    ("--fmt e2m1", "nvfp4"),
    ("--fmt e2m1 --hadamard 16", "nvfp4"),
    ("--fmt e2m1:sr", "nvfp4"),
    ("--fmt e2m1:sr", "block:16"),
    ("--fmt e2m1:sr3", "block:16"),
]


def file_at(model: str, step: int) -> str:
    return f"{model}/step{step:03}.safetensors"


def inputs_of(model: str, backward: bool) -> str:
    return (
        f"--fn {model} --tensor '*.gate'"
        + " --up-tensor '*.up'" * (model == "swiglu")
        + " --order grad --incoming-tensor '*.grad'" * backward
    )


def over_steps(page: Page, model: str, options: str) -> Result:
    rows = page.measure(f"tensor {' '.join(file_at(model, step) for step in STEPS)} {options}").rows
    return Result(f"actprec tensor {model}/*.safetensors {options}", rows)


def worst(rows: Iterable[Row], key: str) -> str:
    figures = [row[key] for row in rows]
    if any(isinstance(figure, str) for figure in figures):
        return "overflows"
    figure = max(figures, key=abs)
    return "-" * (figure < 0) + share(abs(figure))


def window(rows: list[Row]) -> str:
    lo, hi = max(row["least_scale"] for row in rows), min(row["greatest_scale"] for row in rows)
    return f"2^{math.log2(lo):.0f} to 2^{math.log2(hi):.0f}" if lo <= hi else "none"


@dataclass(frozen=True)
class Run:
    """One tiny model's activations in e4m3, and its gradients with no scaling, at every saved step."""

    model: str
    forward: Result
    backward: Result

    def activations(self, recipe: str, step: int) -> list[Row]:
        return self.forward.where(scaling=recipe, file=file_at(self.model, step))

    def largest(self, step: int) -> str:
        return number(max(row["amax"] for row in self.activations("none", step)))

    def peak(self) -> str:
        return number(max(row["amax"] for row in self.forward.rows))


def measure_run(page: Page, model: str) -> Run:
    return Run(
        model,
        over_steps(page, model, f"{inputs_of(model, False)} --fmt e4m3 --scaling {','.join(RECIPES)}"),
        over_steps(page, model, f"{inputs_of(model, True)} --fmt fp16,e5m2 --scaling none"),
    )


def measure_pretrained(page: Page, model: str, function: str) -> Result:
    return page.measure(f"tensor {model}.safetensors --fn {function} --fmt fp16,e4m3 --scaling none,tensor,block:128")


def overflowing(result: Result, format_name: str) -> str:
    layers = result.where(format=format_name, scaling="none")
    return f"{sum(row['saturated'] > 0 for row in layers)} of {len(layers)}"


def write_answer(page: Page, runs: list[Run], pretrained: dict[tuple[str, str], Result]) -> None:
    squared, gated = runs
    scaled = [row for run in runs for row in run.forward.where(scaling="tensor")]
    fixed = squared.activations("static:4", train.STEPS)
    page.heading("A trial on real tensors", 1)
    page.text(f"""Two tiny transformers were trained for {train.STEPS} steps, one with squared ReLU and one with SwiGLU,
        and two small pretrained models were run on a text. The tiny ones have under a third of a million parameters,
        so they show how the figures move, and not where a large model would end up.""")
    page.bullets(
        f"""**Activations grow toward e4m3's ceiling of 448.** Squared ReLU's largest value starts at
        {squared.largest(0)} and peaks at {squared.peak()}. SwiGLU's starts at {gated.largest(0)} and peaks at
        {gated.peak()}.""",
        f"""**A scale that was fixed at the start fails.** Under `static:4`, the quadratic branch saturates from step
        {min(row["first_saturated_step"] for row in fixed if row["saturated"])} on. By the end that is only
        {worst(fixed, "saturated_share")} of it, but the error is {worst(fixed, "relative_error")}.""",
        f"""**A scale from the current data keeps up.** One scale for each tensor holds
        {sum(row["held"] for row in scaled)} of the {len(scaled)} activations saved, with an error of at most
        {worst(scaled, "relative_error")}. `mx` rounds its scales down, and clips up to
        {worst(squared.forward.where(scaling="mx"), "saturated_share")} of the quadratic branch.""",
        f"""**The window of loss scales is narrower for SwiGLU.** In fp16, every saved step and layer is served by
        {window(squared.backward.where(format="fp16"))} for squared ReLU, and by
        {window(gated.backward.where(format="fp16"))} for SwiGLU.""",
        f"""**Pretrained models have heavier tails.** Fed with t5-small's pre-activations, squared ReLU would overflow
        even fp16 in {overflowing(pretrained["t5-small", "sqrelu"], "fp16")} layers.""",
    )


def write_saturation(page: Page, runs: list[Run]) -> None:
    page.heading("Saturation during training")
    page.text(f"""Each figure is the share of the non-zero activations that saturates in e4m3, in the worst of
        {train.LAYERS} layers. For squared ReLU, the non-zeros are its quadratic branch. `delayed` sees only the saved
        steps, which lie {train.SAVE_EVERY} apart, so it lags further here than it would in training.""")
    for run in runs:
        page.heading(NAMES[run.model][0].upper() + NAMES[run.model][1:], 3)
        lines = [
            [step, run.largest(step), *(worst(run.activations(recipe, step), "saturated_share") for recipe in RECIPES)]
            for step in SHOWN_STEPS
        ]
        for title, key in ("error", "relative_error"), ("lost share", "lost_share"), ("lost mass", "lost_mass"):
            lines.append([f"{title} at the end", "", *(worst(run.activations(r, train.STEPS), key) for r in RECIPES)])
        page.table(["Step", "Largest", *(f"`{recipe}`" for recipe in RECIPES)], lines)
        page.commands(run.forward.command)
    options = f"{inputs_of('sqrelu', False)} --fmt e4m3 --plot headroom.svg"
    page.commands(over_steps(page, "sqrelu", options).command)
    (REPORTS / "real-activations/headroom.svg").write_bytes((page.folder / "headroom.svg").read_bytes())
    page.figure("The headroom of each squared ReLU layer against the step", "real-activations/headroom.svg")


def write_gradients(page: Page, runs: list[Run]) -> None:
    page.heading("Gradients")
    page.text("""These are the gradients with respect to the activation's input. A window holds the loss scales at
        which no layer saturates, and none stores more than 1% of its non-zeros as zero.""")
    columns = [(run, name) for run in runs for name in ("fp16", "e5m2")]
    page.table(
        ["Step", *(f"{NAMES[run.model]} in {name}" for run, name in columns)],
        (
            [step, *(window(run.backward.where(format=name, file=file_at(run.model, step))) for run, name in columns)]
            for step in SHOWN_STEPS
        ),
    )
    page.commands(*(run.backward.command for run in runs))
    page.text("""A recipe that scales by the data needs no loss scale. At the last step, in the worst layer, it leaves
        these figures. Stochastic rounding (`sr`) trades bias for error, and with only three random bits (`sr3`) it has
        both. Under `nvfp4` some bias stays, since a block's scale is rounded to e4m3 and can clip its largest
        values.""")
    figures = {"error": "relative_error", "bias": "bias", "lost": "lost_share"}
    starts = [f"tensor {file_at(run.model, train.STEPS)} {inputs_of(run.model, True)}" for run in runs]
    lines = []
    for options, recipe in GRADIENT_STORAGES:
        results = [page.measure(f"{start} {options} --scaling {recipe}") for start in starts]
        cells = [worst(result.rows, key) for result in results for key in figures.values()]
        lines.append([f"`{options} --scaling {recipe}`", *cells])
    page.table(["Options", *(f"{NAMES[run.model]}: {title}" for run in runs for title in figures)], lines)
    page.commands(*(f"actprec {start} OPTIONS" for start in starts))


def write_pretrained(page: Page, pretrained: dict[tuple[str, str], Result]) -> None:
    page.heading("Pretrained models")
    page.text("""Neither model was trained with squared ReLU, so those lines only show what squaring does to inputs with
        real tails. Each figure is that of the worst of 12 layers, in e4m3. One scale for the tensor stores many squares
        as zero, but they carry little of the sum; a scale for each block keeps nearly all of them.""")
    figures = [
        ("tensor", "relative_error"),
        ("tensor", "lost_share"),
        ("tensor", "lost_mass"),
        ("block:128", "lost_share"),
    ]
    heads = ["`tensor`: error", "`tensor`: lost", "`tensor`: lost mass", "`block:128`: lost"]
    lines = [
        [model, NAMES[function], overflowing(result, "fp16"), overflowing(result, "e4m3")]
        + [worst(result.where(format="e4m3", scaling=recipe), key) for recipe, key in figures]
        for (model, function), result in pretrained.items()
    ]
    page.table(["Model", "Activation", "Overflow fp16", "Overflow e4m3", *heads], lines, labels=2)
    page.commands(*(result.command for result in pretrained.values()))


def write_tails(page: Page, pretrained: dict[tuple[str, str], Result]) -> None:
    page.text("""The tails are far from normal. For the layer of each model with the largest pre-activation, this is how
        many squared ReLU results overflow an unscaled format, and how many a normal distribution with the layer's mean
        and sigma predicts.""")
    lines, commands = [], []
    for model, format_name in (("t5-small", "fp16"), ("gpt2", "e4m3")):
        row = max(pretrained[model, "sqrelu"].where(format=format_name, scaling="none"), key=lambda row: row["amax"])
        x = load_file(page.folder / f"{model}.safetensors")[row["tensor"]].double()
        mean, sigma, largest = float(x.mean()), float(x.std()), float(x.max())
        normal = page.measure(
            f"--fn sqrelu --fmt {format_name} --in bf16 --compute fp32 --order value "
            f"--dist normal:{mean:.3g},{sigma:.3g}"
        )
        expected = normal.one()["classes"]["overflow"]["probability"] * row["elements"]
        counts = [f"{row['saturated']:,} of {row['elements']:,}", number(expected, 2)]
        lines.append([model, f"`{row['tensor']}`", format_name, *map(number, (mean, sigma, largest)), *counts])
        commands.append(normal.command)
    page.table(["Model", "Layer", "Format", "Mean", "Sigma", "Largest x", "Overflow", "Expected"], lines, labels=3)
    page.commands(*commands)


def check_run(page: Page, model: str, backward: bool, agreement: check.Agreement) -> None:
    path = file_at(model, train.STEPS)
    saved = load_file(page.folder / path)

    def values_of(row: Row) -> torch.Tensor:
        layer = row["tensor"].removesuffix("gate")
        values = check.FUNCTIONS[model + " grad" * backward](saved[layer + "gate"]) * saved.get(layer + "up", 1)
        return values * saved[layer + "grad"] if backward else values

    start = f"tensor {path} {inputs_of(model, backward)}"
    for row in page.measure(f"{start} --fmt {','.join(check.FORMATS)} --scaling {','.join(check.RECIPES)}").rows:
        check.check_cast(row, values_of(row), agreement)
    if backward:
        for row in page.measure(f"{start} --fmt e2m1:sr,e2m1:sr3 --scaling block:16").rows:
            check.check_stochastic(row, values_of(row), agreement)


def check_pretrained(page: Page, model: str, function: str, agreement: check.Agreement) -> None:
    saved = load_file(page.folder / f"{model}.safetensors")
    for row in page.measure(
        f"tensor {model}.safetensors --fn {function} --fmt e4m3:sat --scaling tensor,block:128"
    ).rows:
        check.check_cast(row, check.FUNCTIONS[function](saved[row["tensor"]]), agreement)


def write_check(page: Page) -> None:
    agreement = check.Agreement()
    for model in train.ACTIVATIONS:
        for backward in False, True:
            check_run(page, model, backward, agreement)
    for model, function in OWN_FUNCTION.items():
        check_pretrained(page, model, function, agreement)
    page.heading("Checked against PyTorch and simulation")
    page.text(f"""[check.py](real-activations/check.py) writes the recipes again with PyTorch's own casts to
        `float8_e4m3fn` and `float8_e5m2`, clamped so that both saturate. It takes the tiny models' activations and
        gradients at the last step under {", ".join(f"`{recipe}`" for recipe in check.RECIPES)}, and the pretrained
        models' own activations in e4m3 under `tensor` and `block:128`. In all {agreement.rows} rows, `amax` and the
        counts of saturated, lost and zero elements are equal, and the error, the bias and the lost mass differ by at
        most {number(agreement.worst_gap, 1)}.""")
    page.text(f"""It also rounds each of the last gradients to e2m1 stochastically, {check.DRAWS} times over, in blocks
        of 16, both fairly and with three random bits. The {agreement.simulated} mean figures lie within
        {number(agreement.worst_deviation, 2)} standard errors of the exact expectations that actprec gives. The figures
        for fp16, `delayed`, `nvfp4` and the rotation are not part of these checks.""")


def write_method(page: Page) -> None:
    squared, gated = (json.loads((page.folder / model / "run.json").read_text()) for model in train.ACTIVATIONS)
    page.heading("The data")
    page.text(f"""[train.py](real-activations/train.py) trains models of {train.LAYERS} layers, width {train.WIDTH} and
        {train.HIDDEN} feed-forward units ({squared["parameters"]:,} parameters with squared ReLU, and
        {gated["parameters"]:,} with SwiGLU) to predict the next byte of the GNU GPL, version 3. A batch is
        {train.BATCH} passages of {train.CONTEXT} bytes. Adam runs at a rate of {train.LEARNING_RATE} with no weight
        decay or clipping, which favours growth. The loss falls from {number(squared["losses"][0])} to
        {number(squared["losses"][-1])} with squared ReLU, and from {number(gated["losses"][0])} to
        {number(gated["losses"][-1])} with SwiGLU. There is one seed, and training is in fp32: the recipes are applied
        to saved tensors, so the trial does not show what they would do to the loss.""")
    page.text(f"""[capture.py](real-activations/capture.py) saves the input of every feed-forward activation of
        google-t5/t5-small and openai-community/gpt2, in fp32. Each model reads {PASSAGES} passages of {TOKENS} tokens
        from the same text. t5-small is asked to translate them into German, and its decoder reads {TOKENS // 2} tokens
        of its own answer. That is a small sample of one kind of text; more can only raise the largest values.
        [`actprec.watch`](../docs/nan-in-fp16.md) works on other models too.""")
    page.text(f"""All of it ran on a CPU, with PyTorch {torch.__version__} and transformers {transformers.__version__}.
        To repeat it, which takes a few minutes, name a Python that has torch, transformers and safetensors. The files
        that the commands above read are then in `build/activations`.""")
    page.commands("make report-real-activations TORCH_PYTHON=python3")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    page = Page(Path(sys.argv[1]), Path(sys.argv[2]))
    runs = [measure_run(page, model) for model in train.ACTIVATIONS]
    pretrained = {
        (model, function): measure_pretrained(page, model, function)
        for model, own in OWN_FUNCTION.items()
        for function in (own, "sqrelu")
    }
    write_answer(page, runs, pretrained)
    write_saturation(page, runs)
    write_gradients(page, runs)
    write_pretrained(page, pretrained)
    write_tails(page, pretrained)
    write_check(page)
    write_method(page)
    page.save(REPORTS / "real-activations.md")


if __name__ == "__main__":
    main()

"""Writes reports/real-activations.md from the files that capture.py saved.

usage: write.py ACTPREC FOLDER
"""
import sys
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
from capture import PASSAGES, TOKENS
from check import check
from page import Page, Result, Row, number, share
from safetensors.torch import load_file

REPORTS = Path(__file__).resolve().parents[1]
OWN_FUNCTION = {"t5-small": "relu", "gpt2": "gelu_tanh"}
NAMES = {"relu": "ReLU", "gelu_tanh": "GELU", "sqrelu": "squared ReLU"}
STORAGES = [("fp16", "none"), *(("e4m3", recipe) for recipe in ("none", "tensor", "block:128", "mx", "mx:ceil")),
            ("e5m2", "none"), ("e5m2", "tensor"), ("e2m1", "nvfp4")]


@dataclass(frozen=True)
class Trial:
    """One model's pre-activations through one function."""
    model: str
    function: str
    runs: list[Result]

    def layers(self, format_name: str, recipe: str) -> list[Row]:
        return [row for run in self.runs for row in run.where(format=format_name, scaling=recipe)]

    def most_lost(self, format_name: str, recipe: str) -> str:
        layers = self.layers(format_name, recipe)
        return share(max(row["lost"] / (row["elements"] - row["true_zero"]) for row in layers))

    def worst_error(self, format_name: str, recipe: str) -> str:
        errors = [row["relative_error"] for row in self.layers(format_name, recipe)]
        broken = sum(isinstance(error, str) for error in errors)
        return f"overflows in {broken} of {len(errors)}" if broken else share(max(errors))

    def overflowing(self, format_name: str) -> str:
        layers = self.layers(format_name, "none")
        return f"{sum(row['saturated'] > 0 for row in layers)} of {len(layers)}"


def run_trial(page: Page, model: str, function: str) -> Trial:
    start = f"tensor {model}.safetensors --fn {function}"
    return Trial(model, function, [
        page.measure(f"{start} --fmt fp16,e4m3,e5m2 --scaling none,tensor,block:128,mx,mx:ceil"),
        page.measure(f"{start} --fmt e2m1 --scaling nvfp4")])


def write_answer(page: Page, own: dict[str, Trial], squared: dict[str, Trial]) -> None:
    def both(trials: dict[str, Trial], recipe: str) -> str:
        return " and ".join(f"{trial.most_lost('e4m3', recipe)} in {model}" for model, trial in trials.items())

    page.heading("Real activations: t5-small and gpt2", 1)
    page.bullets(
        f"""**One scale for each tensor holds both models' own activations in e4m3.** The worst layer stores as zero
        this share of its non-zeros: {both(own, 'tensor')}. Without a scale, {own['t5-small'].overflowing('e4m3')}
        layers of t5-small overflow.""",
        f"""**It would not hold squared ReLU.** On the same inputs the worst layer would lose {both(squared, 'tensor')}.
        The norm hides this: the relative error is at most {squared['t5-small'].worst_error('e4m3', 'tensor')} and
        {squared['gpt2'].worst_error('e4m3', 'tensor')}, as if only rounding were at work.""",
        f"""**A scale for each block mends it.** With `block:128`, the loss is at most {both(squared, 'block:128')}.""",
        f"""**Unscaled fp16 is not always enough.** Squared ReLU would overflow it in
        {squared['t5-small'].overflowing('fp16')} layers of t5-small, and in {squared['gpt2'].overflowing('fp16')} of
        gpt2.""")
    page.text("""Neither model was trained with squared ReLU; one that was would learn other pre-activations. The trial
        shows what squaring does to inputs with real tails.""")


def write_storages(page: Page, trials: list[Trial]) -> None:
    page.heading("Each format and recipe")
    page.text("""Each figure is that of the worst of 12 layers. "Error" is the relative L2 error, and "lost" the share
        of non-zeros stored as zero.""")
    for model in OWN_FUNCTION:
        pair = [trial for trial in trials if trial.model == model]
        page.heading(model, 3)
        page.table(["Format", "Scaling", *(f"{NAMES[t.function]}: {what}" for t in pair for what in ("error", "lost"))],
                   ([*storage, *(cell for t in pair for cell in (t.worst_error(*storage), t.most_lost(*storage)))]
                    for storage in STORAGES), labels=2)
        page.commands(*(run.command for trial in pair for run in trial.runs))


def write_tails(page: Page, squared: dict[str, Trial]) -> None:
    page.heading("The tails are not normal")
    page.text("""For the layer of each model with the largest pre-activation: how many squared ReLU results overflow an
        unscaled format, and how many a normal distribution with the layer's mean and sigma predicts.""")
    lines, commands = [], []
    for model, format_name in (("t5-small", "fp16"), ("gpt2", "e4m3")):
        row = max(squared[model].layers(format_name, "none"), key=lambda layer: layer["amax"])
        x = load_file(page.folder / f"{model}.safetensors")[row["tensor"]].double()
        mean, sigma, largest = float(x.mean()), float(x.std()), float(x.max())
        normal = page.measure(f"--fn sqrelu --fmt {format_name} --in bf16 --compute fp32 --order value "
                              f"--dist normal:{mean:.3g},{sigma:.3g}")
        expected = normal.one()["classes"]["overflow"]["probability"] * row["elements"]
        lines.append([model, f"`{row['tensor']}`", format_name, number(mean), number(sigma), number(largest),
                      f"{row['saturated']:,} of {row['elements']:,}", number(expected, 2)])
        commands.append(normal.command)
    page.table(["Model", "Layer", "Format", "Mean", "Sigma", "Largest x", "Overflow", "Expected"], lines, labels=3)
    page.commands(*commands)
    options = "tensor gpt2.safetensors --tensor h.2.mlp.c_fc --fn sqrelu --fmt e4m3 --plot"
    page.run(f"{options} '{REPORTS / 'real-activations/gpt2-sqrelu.svg'}'")
    page.figure("Squared ReLU's magnitudes in one layer of gpt2", "real-activations/gpt2-sqrelu.svg")
    page.commands(f"actprec {options} gpt2-sqrelu.svg")


def write_check(page: Page) -> None:
    agreements = [check(str(page.program), str(page.folder / f"{model}.safetensors"), [function, "sqrelu"])
                  for model, function in OWN_FUNCTION.items()]
    if any(agreement.disagreements for agreement in agreements):
        sys.exit("actprec and PyTorch disagree, so the report was not written")
    page.heading("Checked against PyTorch")
    page.text(f"""[check.py](real-activations/check.py) writes the recipes `none`, `tensor`, `block:128`, `mx` and
        `mx:ceil` again with PyTorch's own casts to `float8_e4m3fn` and `float8_e5m2`, clamped so that both saturate. In
        all {sum(agreement.rows for agreement in agreements)} combinations of layer, function, format and recipe, `amax`
        and the counts of saturated, lost and zero elements are equal, and the relative errors differ by at most
        {number(max(agreement.worst_gap for agreement in agreements), 1)} of themselves. The fp16 and NVFP4 figures are
        not part of this check.""")
    page.commands(*(f"python3 check.py actprec {model}.safetensors {function} sqrelu"
                    for model, function in OWN_FUNCTION.items()))


def write_method(page: Page) -> None:
    page.heading("The data")
    page.text(f"""[capture.py](real-activations/capture.py) saves the input of every feed-forward activation of
        google-t5/t5-small and openai-community/gpt2, in fp32 on a CPU (PyTorch {torch.__version__}, transformers
        {transformers.__version__}). Each model reads {PASSAGES} passages of {TOKENS} tokens from the GNU GPL,
        version 3. t5-small is asked to translate them into German, and its decoder reads {TOKENS // 2} tokens of its
        own answer. That is a small sample of one kind of text, at inference; more text can only raise the largest
        values. [The hook](../docs/tensors.md#saving-a-models-pre-activations) works on other models too. To repeat the
        trial, name a Python that has torch, transformers and safetensors:""")
    page.commands("make report-real-activations TORCH_PYTHON=python3")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    page = Page(Path(sys.argv[1]), Path(sys.argv[2]))
    own = {model: run_trial(page, model, function) for model, function in OWN_FUNCTION.items()}
    squared = {model: run_trial(page, model, "sqrelu") for model in OWN_FUNCTION}
    write_answer(page, own, squared)
    write_storages(page, [*own.values(), *squared.values()])
    write_tails(page, squared)
    write_check(page)
    write_method(page)
    page.save(REPORTS / "real-activations.md")


if __name__ == "__main__":
    main()

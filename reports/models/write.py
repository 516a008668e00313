"""Writes reports/models.md: three real models, with every witness replayed through transformers.

usage: write.py PROGRAM SCRATCH_FOLDER
"""
import math
import sys
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import snapshot_download
from page import Page, Row, number
from replay import replay
from safetensors.torch import load_file
from transformers import AutoModel

MODELS = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small")
VERDICTS = ("safe", "open", "reachable")
REPORTS = Path(__file__).resolve().parents[1]
AGREEMENT = 1e-3


@dataclass(frozen=True)
class Trial:
    """Each row also has what its witness gave in transformers, as `fp32` and `fp16`."""
    name: str
    rows: list[Row]

    @property
    def plot(self) -> str:
        return f"models/{self.name.split('/')[1].lower()}.svg"

    def verdicts(self) -> list[str]:
        blocks = {row["block"] for row in self.rows}
        return [max((row["verdict"] for row in self.rows if row["block"] == block), key=VERDICTS.index)
                for block in blocks]

    def disagreement(self) -> float:
        return max(abs(float(row["fp32"] / row["reached"]) - 1) for row in self.rows)


def run_trial(page: Page, name: str, witnesses: Path) -> Trial:
    folder = snapshot_download(name, allow_patterns=["config.json", "model.safetensors"])
    trial = Trial(name, [])
    trial.rows.extend(page.measure(f"model {name} --fmt fp16 --plot {trial.plot} --witness '{witnesses}'").rows)
    model = AutoModel.from_pretrained(folder, dtype="float32")
    for precision in ("fp32", "fp16"):
        magnitudes = replay(model.half() if precision == "fp16" else model, trial.rows, load_file(witnesses))
        for row, magnitude in zip(trial.rows, magnitudes, strict=True):
            row[precision] = magnitude
    return trial


def check(trial: Trial) -> None:
    """The page says these things, so it is not written unless they hold."""
    for row in trial.rows:
        overflowed = math.isinf(row["fp16"])
        if (row["fp32"] > row["bound"] * (1 + 1e-5) or abs(row["fp32"] / row["reached"] - 1) > AGREEMENT
                or (row["verdict"] != "open" and overflowed != (row["verdict"] == "reachable"))):
            sys.exit(f"{trial.name}: transformers contradicts {row}")


def write_overview(page: Page, trials: list[Trial]) -> None:
    page.heading("Three real models in fp16", 1)
    page.text("""What [`actprec model`](../docs/models.md) proves of three public checkpoints, from their weights alone.
        A block counts by its worst stage. `make report-models` rebuilds this page; it needs PyTorch, and downloads the
        models.""")
    page.table(["Model", "Blocks", *VERDICTS, "Witnesses", "Largest difference in fp32"],
               ([trial.name, len(trial.verdicts()), *map(trial.verdicts().count, VERDICTS), len(trial.rows),
                 number(trial.disagreement(), 1)] for trial in trials))
    page.text("""Every witness was given to its block's normalisation inside the transformers model, on a CPU. The last
        column is the largest relative difference from `reached`, and no witness passed its bound. With the whole
        model cast to fp16, every `reachable` witness overflowed and no `safe` one did. (When transformers itself loads
        T5 in fp16, it keeps `wo` in fp32, which is the remedy that actprec gives.)""")


def write_model(page: Page, trial: Trial) -> None:
    page.heading(trial.name)
    page.commands(f"actprec model {trial.name} --fmt fp16")
    at_risk = [row for row in trial.rows if row["verdict"] != "safe"]
    shown = at_risk or [max(trial.rows, key=lambda row: row["bound"])]
    page.text("The stages that are not proved safe:" if at_risk else "Every stage is safe. This has the largest bound:")
    page.table(["Block", "Module", "Stage", "Verdict", "Bound", "Reached", "Replayed in fp32", "In fp16"],
               ([row["block"], f"`{row['module']}`", row["stage"], row["verdict"],
                 *(f"{row[key]:,.0f}" for key in ("bound", "reached", "fp32", "fp16"))] for row in shown), labels=4)
    page.figure(f"The largest magnitudes in each block of {trial.name}", trial.plot)


def main() -> None:
    program, scratch = (Path(argument).resolve() for argument in sys.argv[1:])
    page = Page(program, REPORTS)
    trials = [run_trial(page, name, scratch / "witnesses.safetensors") for name in MODELS]
    write_overview(page, trials)
    for trial in trials:
        check(trial)
        write_model(page, trial)
    page.save(REPORTS / "models.md")


main()

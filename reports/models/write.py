"""Writes reports/models.md: real checkpoints, proved as they are or after --fix, with each copy run by transformers.

usage: write.py PROGRAM SCRATCH_FOLDER
"""

import copy
import json
import math
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from page import Page, Row, number
from real_models import divergence, load, require

AS_THEY_ARE = {"google-bert/bert-base-uncased": "", "openai/whisper-tiny": "--range -2:2", "EleutherAI/pythia-70m": ""}
TO_FIX = (
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-t5/t5-small",
    "google/flan-t5-small",
    "google/flan-t5-base",
)
FILES = ["*.json", "model*.safetensors", "*.model", "*.txt"]
REPORTS = Path(__file__).resolve().parents[1]


def at_risk(rows: list[Row]) -> str:
    stages = [row["stage"] for row in rows if row["verdict"] != "safe"]
    return ", ".join(f"{stage} ({stages.count(stage)})" for stage in dict.fromkeys(stages)) or "none"


def largest(rows: list[Row], *stages: str) -> str:
    return f"{math.ceil(max(row['bound'] for row in rows if row['stage'] in stages)):,}"


def write_bounds(page: Page) -> None:
    lines = []
    for name, options in (AS_THEY_ARE | dict.fromkeys(TO_FIX, "")).items():
        snapshot_download(name, allow_patterns=FILES)
        plot = "--plot models/flan-t5-small.svg" if name.endswith("flan-t5-small") else ""
        rows = page.measure(f"model {name} --fmt fp16 {options} {plot}").rows
        require("bert" not in name or at_risk(rows) == "none", "BERT is proved as it is")
        lines.append(
            [
                f"{name} `{options}`" if options else name,
                at_risk(rows),
                largest(rows, "scores", "cross_scores"),
                largest(rows, "out"),
                largest(rows, "residual"),
            ]
        )
    page.heading("As they are")
    page.text("The largest bounds from `actprec model NAME --fmt fp16`, and the stages that are not proved safe:")
    page.table(["Model", "Not proved (blocks)", "scores", "out", "residual"], lines, labels=2)
    page.text("""Whisper's proof holds for log-mel features within the range; without one, its encoder's embedding and
        residual stream are open. pythia-70m's scores stay open, and no scale reaches them. They do overflow with eager
        attention, as [the live runs](live.md) show. Fused attention keeps them in fp32.""")
    page.figure("The bounds in each block of flan-t5-small", "models/flan-t5-small.svg")


def fixed_line(page: Page, name: str, folder: Path) -> list[Any]:
    shutil.rmtree(folder, ignore_errors=True)
    fix = json.loads(page.run(f"model {name} --fix '{folder}' --fail-on unproved --json"))["fix"]
    (original, batch, _), (fixed, _, _) = load(name), load(str(folder))
    before, after = original(**batch).logits, fixed(**batch).logits
    difference = float((before - after).abs().max() / before.abs().max())
    plain, bf16, mended = (
        divergence(model, original, batch)
        for model in (copy.deepcopy(original).half(), copy.deepcopy(original).bfloat16(), fixed.half())
    )
    require(
        difference <= 1e-5 and mended < bf16, f"the copy of {name} is the same network, and closer in fp16 than bf16 is"
    )
    shutil.rmtree(folder)
    return [
        name,
        f"2^{math.log2(fix['residual_scale']):.0f}",
        number(fix["weight_error"], 2),
        number(difference, 1),
        *("NaN" if math.isnan(value) else number(value, 2) for value in (plain, bf16, mended)),
    ]


def main() -> None:
    program, scratch = (Path(argument).resolve() for argument in sys.argv[1:])
    page = Page(program, REPORTS)
    page.heading("Real checkpoints in fp16", 1)
    page.text("""What [`actprec model`](../docs/models.md) proves of public checkpoints, from their weights alone.
        `make report-models` rebuilds this page; it needs PyTorch, and downloads the models.""")
    write_bounds(page)
    page.heading("After --fix")
    page.text("""Each copy passed `--fail-on unproved`. It was then loaded by transformers and given 70 words of the GNU
        General Public License, on a CPU. The fourth column is the largest change of a logit in fp32, over the largest
        logit. The last three are the logits' mean KL divergence from those of the original in fp32.""")
    with torch.no_grad():
        lines = [fixed_line(page, name, scratch / f"fixed-{name.partition('/')[2]}") for name in TO_FIX]
    page.table(
        [
            "Model",
            "Stream's scale",
            "Weight error",
            "Change in fp32",
            "Original, `.half()`",
            "Original, bf16",
            "Copy, `.half()`",
        ],
        lines,
    )
    page.save(REPORTS / "models.md")


main()

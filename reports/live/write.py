"""Writes reports/live.md: watch and trial on four real models. Every claim is checked by a run of its own."""

import contextlib
import copy
import statistics
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from page import Page, number
from real_models import Batch, divergence, load, require

import actprec

REPORTS = Path(__file__).resolve().parents[1]


def watched(model: Any, batch: Batch) -> actprec.Watch:
    with actprec.watch(model) as watch:
        model(**batch)
    return watch


def quote(page: Page, call: str, report: actprec.Report) -> None:
    page.text(f"`{call}` says:")
    page.text(f"> {report.summary}".replace("*", "\\*"))


def write_fix(page: Page, model: Any, fmt: str, batch: Batch, held_out: Batch) -> actprec.Report:
    report = actprec.trial(model, fmt, batch, fix=True)
    quote(page, f'trial(model, "{fmt}", inputs, fix=True)', report)
    error = divergence(report.module, model, held_out)
    require(report.passed and error < 0.01, f"the fix for {fmt} holds on another text")
    page.text(f"On another text, the fixed model's divergence is {number(error, 2)}.")
    return report


def write_flan(page: Page) -> None:
    page.heading("google/flan-t5-base")
    model, batch, held_out = load("google/flan-t5-base")
    report = watched(model, batch).report("fp16")
    quote(page, 'report("fp16")', report)
    require(
        report.first_overflow == actprec.trial(model, "fp16", batch).rows[0]["first_nonfinite"], "watch foresees it"
    )
    fixed = write_fix(page, model, "fp16", batch, held_out)
    texts = [run.generate(held_out["input_ids"], max_new_tokens=20) for run in (model, fixed.module)]
    require(
        fixed.rows[0]["kept_share"] < 0.2 and torch.equal(*texts), "it generates fp32's text, with few fp32 weights"
    )
    require(watched(fixed.module, held_out).report("fp16", fail_on="saturated"), "the fixed model is clear")
    page.text("It generates the same 20 tokens as fp32 there, and a watch of it finds no overflow.")


def write_pythia(page: Page) -> None:
    page.heading("EleutherAI/pythia-70m, with eager attention")
    model, batch, held_out = load("EleutherAI/pythia-70m", attn_implementation="eager")
    report = watched(model, batch).report("fp16")
    real = copy.deepcopy(model).half()(**batch).logits
    require(str(report.first_overflow).endswith("attention/bmm") and real.isnan().any(), "its scores give NaN")
    quote(page, 'report("fp16")', report)
    report.plot(REPORTS / "live/pythia-70m.svg")
    page.figure("The largest magnitudes in each layer of pythia-70m", "live/pythia-70m.svg")
    write_fix(page, model, "bf16", batch, held_out)


def write_gpt2(page: Page) -> None:
    page.heading("openai-community/gpt2")
    model, batch, _ = load("openai-community/gpt2", attn_implementation="eager")
    watch = watched(model, batch)
    for fmt in "fp16", "e4m3":
        require(watch.report(fmt, fail_on="saturated"), f"GPT-2 is clear in {fmt}")
        quote(page, f'report("{fmt}")', watch.report(fmt))
    require(divergence(copy.deepcopy(model).half(), model, batch) < 0.01, "GPT-2 works in fp16")
    torch.set_num_threads(1)
    page.text("""On one thread, the CPU time of a watched forward pass is this many times that of a plain one, as the
        median of nine runs of each in turn:""")
    costs = (cost(model, attention, count) for attention in ("sdpa", "eager") for count in (8, 128, 512))
    page.table(["Attention", "Tokens", "A watch's first step", "Its later steps"], costs)


def cost(model: Any, attention: str, count: int) -> list[object]:
    def seconds(watch: actprec.Watch | None = None) -> float:
        start = time.process_time()
        with watch or contextlib.nullcontext():
            model(torch.arange(count)[None])
        if watch:
            watch.step()
        return time.process_time() - start

    model.set_attn_implementation(attention)
    running = actprec.watch(model)
    times = [(seconds(), seconds(actprec.watch(model)), seconds(running)) for _ in range(9)]
    return [attention, count, *(f"{statistics.median(run[kind] / run[0] for run in times):.2f}" for kind in (1, 2))]


def write_smollm(page: Page) -> None:
    page.heading("HuggingFaceTB/SmolLM2-135M-Instruct")
    model, batch, _ = load("HuggingFaceTB/SmolLM2-135M-Instruct", attn_implementation="eager")
    report = watched(model, batch).report("fp16", fail_on="saturated")
    require(
        report.passed and any(f["kind"] == "norm_square" for f in report.findings), "only its norms' squares are large"
    )
    quote(page, 'report("fp16", fail_on="saturated")', report)
    (row,) = actprec.trial(model, "fp16", batch).rows
    require(row["passed"], "SmolLM2 works in fp16")
    page.text(f"Run in fp16, its divergence is {number(row['error'], 2)}.")


def main() -> None:
    page = Page(Path(), REPORTS)
    page.heading("Four real models, watched and tried", 1)
    page.text(f"""Each model was loaded in fp32 and given 70 words of the GNU General Public License, on a CPU, with
        PyTorch {torch.__version__.split("+")[0]} and transformers {transformers.__version__}. `make report-live`
        rebuilds this page, and fails if a real run contradicts it. Divergence is the logits' mean KL divergence from
        fp32's.""")
    with torch.no_grad():
        for write in write_flan, write_pythia, write_smollm, write_gpt2:
            write(page)
    page.save(REPORTS / "live.md")


main()

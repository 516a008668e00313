"""Writes fix.md: python3 write.py PROGRAM"""
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

from formulas import DEVELOPMENT, HELD_OUT
from page import Row, number

SETTINGS = {
    "bf16, fp32 arithmetic, 1 ULP": "--fmt bf16",
    "fp16, fp32 arithmetic, 1 ULP": "--fmt fp16",
    "fp16, every step in fp16, 4 ULP": "--fmt fp16 --compute native --max-ulp 4",
}
SETS = {"Development": DEVELOPMENT, "Held out": HELD_OUT}
SPURIOUS = {"spurious_nonfinite": "!", "spurious_zero": "z", "wrong_sign": "s"}

PAGE = """\
# Repaired formulas

`actprec fix --def FORMULA` on {count} faulty formulas, value and gradient. The rules and the search were developed on
the first set. The second was written after they were frozen, so its score is the one to expect on a new formula.
`make report-fix` rebuilds this page.

A row is a value or a gradient, and is faulty if the original misses the budget. The ratio is the median of a repaired
row's operations over the original's; the original gradient is autograd's.

{scores}

## Before and after

Each cell gives the largest error in ULP before and after, and then the operations in brackets. A `!` marks a spurious
infinity or NaN, a `z` a spurious zero, and an `s` a wrong sign. A row that seems to be within the budget before its
repair gave NaN for an infinite input. A dash means that there was nothing to repair, and bold that no repair was found.

{details}

## The repairs in bf16

{repairs}
"""


def fix(formula: str, options: str) -> list[Row]:
    words = [sys.argv[1], "fix", "--json", "--threads=1", f"--def={formula}", *options.split()]
    report = json.loads(subprocess.run(words, capture_output=True, check=False).stdout)
    failed = {failure["row"]["order"] for failure in report["gate"]["failures"]}
    return [row | {"failed": row["order"] in failed} for row in report["results"]]


def table(headings: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, ["---"] * len(headings), *lines])


def score(rows: list[Row]) -> list[str]:
    faulty = [row for row in rows if row["regimes"] or row["failed"]]
    repaired = [row for row in faulty if not row["failed"]]
    shares = [f"{sum(row['order'] == order for row in repaired)} of {sum(row['order'] == order for row in faulty)}"
              for order in ("value", "grad")]
    ratio = statistics.median(row["operations"] / row["before"]["operations"] for row in repaired)
    return [*shares, f"{len(repaired) / len(faulty):.0%}", f"{ratio:.2f}"]


def error(figures: Row) -> str:
    marks = "".join(mark for name, mark in SPURIOUS.items() if figures["classes"][name]["count"])
    return f"{number(figures['ulp']['max'])} {marks}".strip()


def cell(row: Row) -> str:
    text = f"{error(row['before'])} → {error(row)} ({row['before']['operations']} → {row['operations']})"
    return f"**{text}**" if row["failed"] else text if row["regimes"] else "-"


def main() -> None:
    formulas = DEVELOPMENT | HELD_OUT
    with ThreadPoolExecutor(cpu_count()) as pool:
        jobs = {(name, setting): pool.submit(fix, formula, options)
                for name, formula in formulas.items() for setting, options in SETTINGS.items()}
    rows = {key: job.result() for key, job in jobs.items()}
    scores = [[setting, label, *score([row for name in names for row in rows[name, setting]])]
              for setting in SETTINGS for label, names in SETS.items()]
    details = [f"### {label}\n\n" + table(["Function", *SETTINGS], [
        [f"{name}{suffix}", *(cell(rows[name, setting][k]) for setting in SETTINGS)]
        for name in names for k, suffix in enumerate(["", ", gradient"])]) for label, names in SETS.items()]
    repairs = [[name, f"`{formula}`", *(f"`{row['formula']}`" if row["regimes"] and not row["failed"] else "-"
                                        for row in rows[name, next(iter(SETTINGS))])]
               for name, formula in formulas.items()]
    (Path(__file__).parents[1] / "fix.md").write_text(PAGE.format(
        count=len(formulas), scores=table(["Setting", "Set", "Values", "Gradients", "Repaired", "Ratio"], scores),
        details="\n\n".join(details), repairs=table(["Function", "Original", "Value", "Gradient"], repairs)))


main()

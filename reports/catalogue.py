"""Writes README.md and its plots: python3 catalogue.py PROGRAM FOLDER"""
import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from page import Row, number, share

SWEEP = "--fn every --compute fp32 --json"
MARKS = {"!": "spurious_nonfinite", "z": "spurious_zero", "s": "wrong_sign"}
PLOTS: dict[str, tuple[str, str]] = {
    "sqrelu-saturation.png": (
        "The input scales at which squared ReLU fits each format",
        "plot --fn sqrelu --order value --kind saturation"),
    "sqrelu-function.png": (
        "Squared ReLU meets the ceiling of e4m3, and GELU does not",
        "plot --fn sqrelu,gelu --fmt e4m3 --order value --range -4:28 --kind function"),
    "gelu-error.png": (
        "GELU's error in bf16, in both arithmetics",
        "plot --fn gelu --fmt bf16 --range -16:6"),
}

PAGE = """\
# Reference results

Every one-input function of the catalogue, over every input of four formats. Each is computed as mainstream kernels
do it: the `common` formula in fp32 arithmetic, rounded once to the format. Chances are for standard normal inputs.
`make reports` rebuilds this folder, and the tables come from `actprec {sweep}`.

See also [choosing an activation](choosing.md), [a trial on real tensors](real-activations.md),
[real checkpoints](models.md), [live models](live.md) and [repaired formulas](fix.md).

{sqrelu_saturation}

## Overflow thresholds

The x at which the exact result stops fitting the format; in brackets, the sigma at which one normal input in a million
overflows. The functions that are not listed never overflow for an input of the same format.

{overflow}

{sqrelu_function}

## Largest errors

In units in the last place (ULP), for the value and then the gradient; 0.5 is correct rounding. A `!` marks a formula
that also gives an infinity or NaN where the result fits, a `z` one that gives zero where the format could have held
the result, and an `s` one that gets a sign wrong. The worst input may be very unlikely: `actprec --fn NAME` says where
it is.

{errors}

{gelu_error}

## Zero shares

The chance that the value is exactly zero, and then the gradient.

{zeros}
"""


def overflow(row: Row) -> str:
    figures = row["classes"]["overflow"]
    if not figures["count"]:
        return "never"
    thresholds = ", ".join(number(x, 5) for x in figures["thresholds"])
    return thresholds if figures["safe_scale"] is None else f"{thresholds} ({number(figures['safe_scale'])})"


def error(row: Row) -> str:
    largest = row["ulp"]["max"]
    marks = "".join(mark for mark, name in MARKS.items() if row["classes"][name]["count"])
    # An error just above 0.5 must not read as correct rounding.
    return f"{number(max(largest, 0.501) if largest > 0.5 else largest)} {marks}".strip()


def zero_share(row: Row) -> str:
    zero = row["classes"]["zero"]
    if not zero["count"]:
        return "0"
    chance = zero["probability"]
    return "< 1e-300" if chance < 1e-300 else share(chance)


def table(formats: list[str], lines: list[list[str]]) -> str:
    heading = [["Function", *formats], ["---", *["---:"] * len(formats)]]
    return "\n".join(f"| {' | '.join(line)} |" for line in heading + lines)


def picture(name: str) -> str:
    return f"![{PLOTS[name][0]}]({name})"


def page(program: str) -> str:
    done = subprocess.run([program, *shlex.split(SWEEP)], check=True, stdout=subprocess.PIPE)
    rows: dict[tuple[str, str, str], Row] = {
        (row["function"], row["format"], row["order"]): row for row in json.loads(done.stdout)["results"]}
    functions = list(dict.fromkeys(key[0] for key in rows))
    formats = list(dict.fromkeys(key[1] for key in rows))

    def both_orders(cell: Callable[[Row], str]) -> str:
        return table(formats, [[name, *(f"{cell(rows[name, fmt, 'value'])} / {cell(rows[name, fmt, 'grad'])}"
                                        for fmt in formats)] for name in functions])

    thresholds = [[name + suffix, *(overflow(rows[name, fmt, order]) for fmt in formats)]
                  for name in functions for order, suffix in (("value", ""), ("grad", " gradient"))]
    return PAGE.format(
        sweep=SWEEP, overflow=table(formats, [line for line in thresholds if set(line[1:]) != {"never"}]),
        errors=both_orders(error), zeros=both_orders(zero_share),
        **{Path(name).stem.replace("-", "_"): picture(name) for name in PLOTS})


def main(program: str, folder: Path) -> None:
    (folder / "README.md").write_text(page(program))
    for name, (_, command) in PLOTS.items():
        subprocess.run([program, *shlex.split(command), "-o", folder / name], check=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

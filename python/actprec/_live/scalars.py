"""Each step's figures for a logger, and their history."""

from __future__ import annotations

import dataclasses
import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._call import Call
from .._errors import InputError
from .backlog import Task
from .extents import Measured
from .histogram import wide_patterns
from .rows import Row

FIGURES = "amax", "headroom", "saturated_share"
SIGN_BIT, INFINITY_PATTERN = 0x8000, 0x7F80


@dataclasses.dataclass
class _Tally:
    reach: float = 0.0
    saturated: int = 0
    nonzeros: int = 0


class Scalars:
    def __init__(self, fmt: object) -> None:
        self._largest, self._first_saturated = _edges_of(fmt)
        self._tallies: dict[str, _Tally] = {}
        self._history: list[tuple[int, tuple[str, ...], NDArray[np.float64]]] = []

    def take(self, row: Row, measured: Measured) -> Task:
        """An infinity or a NaN counts as saturated, so that a chart of a broken run does not look calm."""
        tally, counts = self._tallies.setdefault(row.name, _Tally()), [measured.values.count_nonzero()]
        tally.reach = max(tally.reach, measured.reach)
        if measured.reach > self._largest:
            patterns = wide_patterns(measured.values.float().contiguous(), measured.amax)
            positive, negative = self._first_saturated
            saturated = (patterns >= SIGN_BIT + negative) | ((patterns >= positive) & (patterns < SIGN_BIT))
            counts.append(saturated.count_nonzero())
        nonzeros, *others = yield counts
        tally.nonzeros += nonzeros
        tally.saturated += sum(others)

    def end_step(self, step: int) -> dict[str, float]:
        figures = {
            name: (t.reach, self._largest / t.reach if t.reach else math.inf, t.saturated / max(t.nonzeros, 1))
            for name, t in self._tallies.items()
        }
        self._tallies = {}
        if figures:
            names = tuple(figures)
            if self._history and self._history[-1][1] == names:
                names = self._history[-1][1]  # one copy serves a whole run
            self._history.append((step, names, np.array(list(figures.values()))))
        return {f"{name}/{key}": value for name, values in figures.items() for key, value in zip(FIGURES, values)}

    def history(self) -> list[dict[str, Any]]:
        return [
            {"step": step, "tensor": name, **dict(zip(FIGURES, values))}
            for step, names, figures in self._history
            for name, values in zip(names, figures.tolist())
        ]


def _edges_of(fmt: object) -> tuple[float, tuple[int, int]]:
    """The format's largest value, and for each sign the least pattern that saturates, as the program counts them."""
    amax = float(np.array((INFINITY_PATTERN - 1) << 16, np.uint32).view(np.float32))
    lines: list[dict[str, Any]] = [{"actprec_histograms": 1}]
    for sign in 0, SIGN_BIT:
        patterns = list(range(sign, sign + INFINITY_PATTERN))
        lines.append({"name": str(sign), "format": "bf16", "amax": amax, "patterns": patterns})
        lines[-1]["counts"] = [1] * len(patterns)
    with Call("tensor") as call:
        (call.folder / "watch").write_text("".join(json.dumps(line) + "\n" for line in lines))
        rows = call.report({"fmt": fmt}, [str(call.folder / "watch")]).rows
    if len(rows) != 2:
        raise InputError(f"fmt={fmt!r} names several formats, and the figures of a step are for one")
    positive, negative = (INFINITY_PATTERN - math.ceil(row["saturated"]) for row in rows)
    return rows[0]["format_max"], (positive, negative)

"""What a watch remembers of one named tensor, over all its calls and steps."""

from __future__ import annotations

import array
import collections
import copy
import dataclasses
import enum
import math
from typing import Any, NamedTuple

import numpy as np

from .extents import LARGE, Measured
from .histogram import Histogram

# The recipes' histograms are of elements scaled for e4m3. The program rescales them for other formats.
SCALED_MAX = np.float32(448)
DELAYED_HISTORY = 1024
MOST_TREND_POINTS = 128


class Role(enum.Enum):
    OUTPUT = "output"
    INPUT = "input"
    OPERATION = "operation"
    GIVEN = "given"
    """A weight or other operand from outside. It has a row only if it is large."""
    GRADIENT = "gradient"


class Sighting(NamedTuple):
    measured: Measured
    step: int
    moment: int
    """Rises with everything that is seen, and so gives the order of computing."""
    inherited: float
    """The largest magnitude of what it was computed from."""


class Peaks:
    """The sightings that went further than all before. The first to overflow any format is one of them."""

    def __init__(self) -> None:
        self._numbers = array.array("d")

    def add(self, sighting: Sighting, multiplier: float = 1) -> None:
        reach = sighting.measured.reach * multiplier
        if not self._numbers or reach > self._numbers[-3]:
            self._numbers.extend([sighting.step, reach, sighting.moment, sighting.inherited])

    def describe(self) -> list[list[Any]]:
        return [[_spelt(number) for number in peak] for peak in np.reshape(self._numbers, (-1, 4)).tolist()]


class Trend:
    """The largest magnitude in each step. In a long run, neighbouring steps share a point."""

    def __init__(self) -> None:
        self._points: dict[int, float] = {}
        self._span = 1

    def add(self, step: int, reach: float) -> None:
        start = step - step % self._span
        self._points[start] = max(reach, self._points.get(start, 0))
        if len(self._points) > MOST_TREND_POINTS:
            points, self._points = self._points, {}
            self._span *= 2
            for point in points.items():
                self.add(*point)

    def describe(self) -> list[list[Any]]:
        return [[step, _spelt(reach)] for step, reach in self._points.items()]


def _spelt(number: float) -> float | str:
    return number if number < math.inf else "inf"


def _described(histogram: Histogram, peaks: Peaks) -> dict[str, Any]:
    return histogram.describe() | {"steps": peaks.describe()}


def _multiplier(amax: float) -> float:
    with np.errstate(over="ignore"):
        return float(min(SCALED_MAX / np.float32(amax), np.finfo(np.float32).max)) if amax else 1.0


class Recipes:
    """The inputs of a linear layer as FP8 recipes would scale them, since a sum over calls cannot be scaled later."""

    def __init__(self) -> None:
        self._current, self._current_peaks = Histogram(), Peaks()
        self._delayed, self._delayed_peaks = Histogram(), Peaks()
        self._before_history: tuple[Histogram, Peaks] | None = None
        self._history: collections.deque[float] = collections.deque(maxlen=DELAYED_HISTORY)
        self._step: int | None = None
        self._delayed_multiplier: float | None = None

    def add(self, sighting: Sighting, row: Row) -> None:
        """Call it before the row takes the sighting."""
        if sighting.step != self._step:
            self._begin_step(sighting.step, row)
        amax = sighting.measured.amax
        self._history[-1] = max(self._history[-1], amax)
        for histogram, peaks, multiplier in (
            (self._current, self._current_peaks, _multiplier(amax)),
            (self._delayed, self._delayed_peaks, self._delayed_multiplier),
        ):
            if multiplier is not None:
                histogram.add(sighting.measured.values, amax, sighting.measured.masked, multiplier)
                peaks.add(sighting, multiplier)

    def _begin_step(self, step: int, row: Row) -> None:
        # Delayed scaling multiplies by 1 until it has a history, so until then the row's own counts serve.
        if any(self._history):
            self._before_history = self._before_history or copy.deepcopy((row.histogram, row.peaks))
            self._delayed_multiplier = _multiplier(max(self._history))
        self._step = step
        self._history.append(0.0)

    def describe(self, row: Row) -> dict[str, Any]:
        def scaled(histogram: Histogram, peaks: Peaks) -> dict[str, Any]:
            return _described(histogram, peaks) | {"scaled_to": float(SCALED_MAX)}

        delayed = [_described(*self._before_history or (row.histogram, row.peaks))]
        if self._before_history:
            delayed.append(scaled(self._delayed, self._delayed_peaks))
        return {"tensor": [scaled(self._current, self._current_peaks)], "delayed": delayed}


@dataclasses.dataclass(eq=False)
class Row:
    name: str
    module: str
    role: Role
    elements: int = 0
    amax: float = 0.0
    narrow_amax: float | None = None
    """Over the calls that a 16-bit format would have to hold; None if all were held in fp32 beside 16-bit ones."""
    norm_square: bool = False
    quadratic: bool = False
    """It holds squared ReLU's values."""
    exact_infinities: bool = False
    overflowed: bool = False
    exposed: bool = False
    """Not every overflow of fp16's range was absorbed."""
    histogram: Histogram = dataclasses.field(default_factory=Histogram)
    peaks: Peaks = dataclasses.field(default_factory=Peaks)
    trend: Trend = dataclasses.field(default_factory=Trend)
    recipes: Recipes | None = None

    @property
    def counts_all(self) -> bool:
        """The other rows count only their large elements, which costs nothing while they have none."""
        return self.role not in (Role.OPERATION, Role.GIVEN)

    @property
    def absorbed(self) -> bool:
        return self.overflowed and not self.exposed

    def take(self, sighting: Sighting) -> None:
        measured = sighting.measured
        if self.role is Role.INPUT:
            self.recipes = self.recipes or Recipes()
            self.recipes.add(sighting, self)
        if self.counts_all:
            self.histogram.add(measured.values, measured.amax, measured.masked)
        elif measured.reach >= LARGE:
            small, amax = measured.values.abs() < LARGE, measured.amax if measured.amax >= LARGE else 0
            self.histogram.add(measured.values.masked_fill(small, 0), amax, small.count_nonzero())
        self.elements += measured.elements
        self.amax = max(self.amax, measured.amax)
        self.peaks.add(sighting)
        self.trend.add(sighting.step, measured.reach)

    def hold_narrowly(self, reach: float) -> None:
        self.narrow_amax = max(self.narrow_amax or 0, reach)

    def describe(self) -> dict[str, Any]:
        """A line of the file that `actprec tensor` reads."""
        line = {"name": self.name, "role": self.role.value, **_described(self.histogram, self.peaks)}
        line["trend"] = self.trend.describe()
        if not self.counts_all:
            line |= {"amax": self.amax, "elements": self.elements, "counted_from": LARGE}
        if self.recipes:
            line["recipes"] = self.recipes.describe(self)
        large_only_in_fp32 = self.narrow_amax is None or self.narrow_amax < LARGE <= self.amax
        traits = {
            "wide": large_only_in_fp32,
            "norm_square": self.norm_square,
            "absorbed": self.absorbed,
            "quadratic": self.quadratic,
            "exact_infinities": self.exact_infinities,
        }
        return line | {trait: True for trait, present in traits.items() if present}

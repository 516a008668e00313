"""Decides what each operation's values mean, as tasks of the backlog, and hands them to a ledger of rows.

Every task has four rounds: two measure, the third files the sighting and asks about twins, and the last acts on that.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch

from . import marks, squares, twins
from .backlog import Rounds, Task
from .calls import Operation
from .extents import FP16_OVERFLOW, Measured, after_measuring, is_large, measure
from .kinds import MOVES, Kind
from .origins import Origin
from .rows import Role, Row
from .tensors import Layout, broadcasts
from .twins import Twins

NO_REST = Origin()


class Operand(NamedTuple):
    origin: Origin
    place: int | None = None
    """Among the arguments, if it lines up with the result."""
    layout: Layout | None = None


class Call(NamedTuple):
    kind: Kind
    name: str
    module: str
    operation: Operation
    arguments: Sequence[Any]
    """As they were before the operation; None for the tensors that do not line up with the result."""
    keywords: Any
    operands: Sequence[Operand]


class Result(NamedTuple):
    values: torch.Tensor
    layout: Layout
    origin: Origin
    rest: Origin | None
    """Of the memory of which the operation wrote only a part."""


class Ledger(Protocol):
    excuses_absorbed: bool

    def row(self, name: str, module: str, role: Role) -> Row: ...
    def take(self, row: Row, measured: Measured, inherited: float) -> None: ...


class Judge:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._unused: dict[int, tuple[Row, ...]] = {}
        """The rows of the twins that nothing has taken up yet, by the twins' numbers."""
        self._numbers = itertools.count()

    def tensor(self, values: torch.Tensor, origin: Origin, name: str, module: str, role: Role) -> Task:
        def find_meant(values: torch.Tensor, lowest: float, highest: float) -> torch.Tensor | None:
            return origin.marks.where(values) if origin.marks and is_large(lowest, highest) else None

        measured = yield from measure(values, find_meant)
        row = self._ledger.row(name, module, role)
        self._ledger.take(row, measured, origin.reach if origin.reported else 0)
        origin.reported, origin.large_given = True, None
        used = [origin.twins] if origin.twins else []
        self._settle(used, (yield [pair.agree() for pair in used]))
        row.quadratic |= origin.quadratic

    def use(self, call: Call) -> Task:
        """For an operation whose result is no float."""
        yield from after_measuring()
        self._report_given(call)
        used = [operand.origin.twins for operand in call.operands if operand.origin.twins]
        self._settle(used, (yield [pair.agree() for pair in used]))

    def result(self, call: Call, result: Result) -> Task:
        origin, sources = result.origin, [operand.origin for operand in call.operands]
        measured = yield from _measure_result(call, result)
        row = self._ledger.row(call.name, call.module, Role.OPERATION)
        is_marked = any(source.marks for source in sources)
        row.exact_infinities |= bool(measured.masked) and not is_marked and marks.has_poles(call.kind.stem)
        inherited = max((source.reach for source in sources), default=0)
        self._ledger.take(row, measured, inherited)
        self._report_given(call)
        squares.follow_norm(call.kind.stem, call.arguments, sources, row, origin)

        overflows = measured.reach >= FP16_OVERFLOW
        followed, used = _sort_twins(call, result)
        starts = overflows and inherited < FP16_OVERFLOW and self._ledger.excuses_absorbed and _repeats(call, result)
        if starts or followed:
            copies = twins.repeat(call.operation, call.arguments, call.keywords, followed, measured)
            origin.twins = Twins(*copies, result.layout, measured.finite, next(self._numbers))
        questions = [pair.agree() for pair in used] + ([origin.twins.leave_no_trace()] if origin.twins else [])
        may_be_squared = measured.lowest == 0 and call.kind.pointwise and origin.samples
        is_squared = squares.is_squared_relu(result.values, origin.samples) if may_be_squared else []
        answers = yield questions + is_squared

        self._settle(used, answers)
        earlier = [earlier for pair in followed.values() for earlier in self._take_up(pair)]
        row.overflowed |= overflows
        row.exposed |= overflows and not (starts or earlier)
        if origin.twins and (starts or earlier) and not answers[len(used)]:
            origin.twins.rows = self._unused[origin.twins.number] = tuple(dict.fromkeys(earlier + [row] * overflows))
        else:
            origin.twins = None
        if call.kind.pointwise or call.kind.name in MOVES:
            row.quadratic |= any(source.quadratic for source in sources) or any(answers[len(questions) :])
            origin.quadratic = row.quadratic

    def end_pass(self) -> Task:
        """An overflow that is left as it is, as in a buffer, was not absorbed."""
        yield from after_measuring()
        yield ()
        for row in itertools.chain(*self._unused.values()):
            row.exposed = True
        self._unused.clear()

    def _take_up(self, pair: Twins) -> tuple[Row, ...]:
        self._unused.pop(pair.number, None)
        return pair.rows

    def _settle(self, used: Sequence[Twins], agreements: Sequence[bool]) -> None:
        for pair, agree in zip(used, agreements):
            for row in self._take_up(pair):
                row.exposed |= not agree

    def _report_given(self, call: Call) -> None:
        """A weight or an argument that does not fit is an overflow, however small the result."""
        for origin, _, _ in call.operands:
            if origin.large_given:
                row = self._ledger.row(origin.weight or f"{call.name}.operand", call.module, Role.GIVEN)
                self._ledger.take(row, origin.large_given, 0)
                origin.reported, origin.large_given = True, None


def _measure_result(call: Call, result: Result) -> Rounds[Measured]:
    origin, rest = result.origin, result.rest or NO_REST

    def find_meant(values: torch.Tensor, lowest: float, highest: float) -> torch.Tensor | None:
        origin.marks = rest.marks
        if not is_large(lowest, highest):
            return None
        marked = [
            (None if place is None else call.arguments[place], source.marks)
            for source, place, _ in call.operands
            if source.marks
        ]
        found = marks.find_marks(call.kind.stem, call.arguments, marked, values, highest)
        origin.marks = marks.joined(found and found[1], rest.marks)
        return found and found[0]

    measured = yield from measure(result.values, find_meant)
    origin.reach = max(measured.reach, rest.reach)
    origin.marks = origin.marks if measured.masked else rest.marks
    return measured


def _repeats(call: Call, result: Result) -> bool:
    """The parts of distributed or nested tensors may not fit together."""
    tensors = (value for value in call.arguments if isinstance(value, torch.Tensor))
    return call.kind.pointwise and all(broadcasts(tensor, result.values) for tensor in tensors)


def _sort_twins(call: Call, result: Result) -> tuple[dict[int, Twins], list[Twins]]:
    """The operands' twins on which the operation is repeated, by their places, and those that it puts to use."""
    followed, used = {}, []
    for origin, place, layout in call.operands:
        if origin.twins and place is not None and origin.twins.layout == layout and _repeats(call, result):
            followed[place] = origin.twins
        elif origin.twins:
            used.append(origin.twins)
    return followed, used

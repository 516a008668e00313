"""Runs copies of a model under plans, and says what went wrong first."""

from __future__ import annotations

import copy
import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from .._errors import InputError
from . import convert, metrics
from .calls import Frame, Operation, plain_name, uncompiled
from .conversions import Conversion, Plan
from .recorder import Recorder
from .rows import Role, Row, Sighting
from .tensors import floats_in

Batch = tuple[tuple[Any, ...], dict[str, Any]]


@dataclasses.dataclass(frozen=True)
class Fault:
    name: str
    """As a watch's row."""
    module: str
    latest: str | None = None
    """The module that had just finished."""
    calls: int = 0
    """How many calls of modules had begun, which tells how far the run got."""
    exception: str | None = None
    saturates: bool = False
    """It overflowed, yet made no infinity."""


class Outcome(NamedTuple):
    plan: Plan
    distance: metrics.Distance
    fault: Fault | None
    largest: dict[str, float]
    """The largest magnitude of each module's output, if that is held in 16 bits."""


class _Stop(Exception):
    pass


class _FaultFinder(Recorder):
    """A watch that keeps no counts, and judges each operation at once so that it can stop there."""

    def __init__(self, model: nn.Module, stops: bool) -> None:
        super().__init__(model, defers=False)
        self.largest: dict[str, float] = {}
        self._stops, self._calls = stops, 0
        self._frames: list[Frame] = []
        self._suspects: list[tuple[Row, bool, Fault]] = []
        self.failed_frame: Frame | None = None

    def enter(self, frame: Frame, arguments: tuple[Any, ...]) -> None:
        self._calls += 1
        self._frames.append(frame)
        self.called.add(frame.name)
        frame.has_input_row = True

    def operate(self, frame: Frame, operation: Operation, arguments: Any, keywords: Any) -> Any:
        self.failed_frame = None
        result = super().operate(frame, operation, arguments, keywords)
        if self._stops and any(not row.absorbed for row, _, _ in self._suspects):
            raise _Stop
        return result

    def leave(self, frame: Frame, output: object) -> None:
        """A call that raises has no output, and the innermost of them is the first to end."""
        super().leave(frame, output)
        self.failed_frame = (self.failed_frame or frame) if output is None else None
        self._frames.pop()

    def file(self, row: Row, sighting: Sighting) -> None:
        if sighting.measured.values.itemsize == 2 and row.role is Role.OUTPUT:
            self.largest[row.name] = max(self.largest.get(row.name, 0), sighting.measured.amax)
        if not sighting.measured.finite:
            self._suspects.append((row, sighting.inherited < math.inf, self.fault_in(self._frames[-1], row.name)))

    def fault_in(self, frame: Frame, name: str) -> Fault:
        is_root = frame.name == self.calls.root_name
        return Fault(name, "" if is_root else frame.name, frame.latest, self._calls)

    def first_fault(self) -> Fault | None:
        faults = [(from_finite, fault) for row, from_finite, fault in self._suspects if not row.absorbed]
        return next((fault for from_finite, fault in faults if from_finite), faults[0][1] if faults else None)


def batches_of(inputs: object) -> list[Batch]:
    batches: list[Batch] = []
    for item in inputs if isinstance(inputs, list) else [inputs]:
        if isinstance(item, Mapping):
            batches.append(((), dict(item)))
        elif isinstance(item, (tuple, torch.Tensor)):
            batches.append((tuple(item) if isinstance(item, tuple) else (item,), {}))
        else:
            raise InputError(
                f"inputs must be a tensor, a tuple, a dict or a list of those, not a {type(item).__name__}"
            )
    if not batches:
        raise InputError("the list of inputs is empty")
    return batches


def _fresh(value: Any) -> Any:
    """A model may write to its arguments, as it does to a cache."""
    if isinstance(value, torch.Tensor):
        return value.detach().clone()
    if type(value) in (tuple, list):
        return type(value)(map(_fresh, value))
    return {key: _fresh(item) for key, item in value.items()} if type(value) is dict else copy.deepcopy(value)


def _plain_copy(model: nn.Module) -> nn.Module:
    model = copy.deepcopy(uncompiled(model))
    for part in list(model.modules()):
        for name, child in part.named_children():
            part._modules[name] = uncompiled(child)
    return model.float().eval()


class Bench:
    def __init__(self, model: nn.Module, conversion: Conversion, batches: Sequence[Batch], metric: Any) -> None:
        self.conversion = conversion
        self.master = _plain_copy(model)
        self.run_count = 0
        self._batches, self._metric = convert.cast(list(batches), torch.float32), metric
        self._outcomes: dict[Plan, Outcome] = {}
        reference = self._copy()
        finder = _FaultFinder(reference, stops=False)
        with torch.no_grad(), finder.calls.followed():
            self._references = [reference(*arguments, **keywords) for arguments, keywords in _fresh(self._batches)]
        fault = finder.first_fault()
        if fault and any(tensor.isnan().any() or tensor.isposinf().any() for tensor in floats_in(self._references)):
            raise InputError(f"the model is not finite in fp32 either, from {fault.name} on, so there is no reference")
        self.metric_name = metrics.metric_name(self._references, metric)
        self.called = [plain_name(name) for name, _ in self.master.named_modules() if name in finder.called]
        """The submodules that the inputs reach."""

    def _copy(self) -> nn.Module:
        """It shares the master's weights until it is converted."""
        shared = {id(p): nn.Parameter(p.detach(), p.requires_grad) for p in self.master.parameters()}
        return copy.deepcopy(self.master, shared)

    def converted(self, plan: Plan) -> Any:
        return self.conversion.apply(self._copy(), plan)

    def run(self, plan: Plan, to_the_end: bool = False) -> Outcome:
        """Unless it is to go to the end, a run stops at its first fault, and its error is then infinite."""
        if plan not in self._outcomes:
            self.run_count += 1
            self._outcomes[plan] = self._measure(plan, to_the_end)
        return self._outcomes[plan]

    def _measure(self, plan: Plan, to_the_end: bool) -> Outcome:
        model = self.converted(plan)
        finder = _FaultFinder(model, stops=not to_the_end)
        unfinished = metrics.Distance(self.metric_name, math.inf)
        try:
            with torch.no_grad(), finder.calls.followed():
                batches = self.conversion.arguments(_fresh(self._batches), plan)
                outputs = [model(*arguments, **keywords) for arguments, keywords in batches]
        except _Stop:
            return Outcome(plan, unfinished, finder.first_fault(), finder.largest)
        except (RuntimeError, TypeError, ValueError, AssertionError) as error:  # the same code ran in fp32
            frame = finder.failed_frame
            if frame is None or isinstance(error, torch.OutOfMemoryError):
                raise
            fault = dataclasses.replace(finder.fault_in(frame, frame.name), exception=str(error).partition("\n")[0])
            return Outcome(plan, unfinished, finder.first_fault() or fault, finder.largest)
        distance = metrics.distance(outputs, self._references, self._metric)
        return Outcome(plan, distance, finder.first_fault() or _first_saturated(model), finder.largest)


def _first_saturated(model: nn.Module) -> Fault | None:
    for name, layer in model.named_modules():
        for operand, rounder in zip(("weight", "input"), getattr(layer, "rounders", ())):
            if rounder.saturated:
                return Fault(f"{name or type(layer).__name__}.{operand}", name, saturates=True)
    return None

"""The rows of a watch: it follows a model's calls, and files what the observer sees."""

from __future__ import annotations

import fnmatch
import functools
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import nn

from .._errors import InputError
from .backlog import Backlog, Task
from .calls import Calls, Frame, Operation, unobserved
from .extents import Measured, after_measuring, measure
from .gradients import GradientHooks
from .observer import Observer
from .rows import Role, Row, Sighting
from .tensors import changes_to, elements_of, floats_in

FILE_VERSION = 2


def is_linear(module: nn.Module) -> bool:
    """Whether an FP8 recipe would cast its input."""
    return isinstance(module, (nn.Linear, nn.modules.conv._ConvNd)) or type(module).__name__ == "Conv1D"


def _is_under_autocast(tensor: torch.Tensor) -> bool:
    kind = tensor.device.type
    return bool(torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind))


class Recorder:
    def __init__(
        self, root: nn.Module, gradients: bool = False, include: Sequence[str] = (), defers: bool = True
    ) -> None:
        self.step = 0
        self.calls = Calls(root, self)
        self.excuses_absorbed = not gradients  # the backward pass multiplies by the value that overflowed
        self.on_sighting: Callable[[Row, Measured], Task] | None = None
        self.gradient_hooks = GradientHooks() if gradients else None
        self._root, self._include = root, include
        self._backlog = Backlog(defers)
        self._observer = Observer(root, self, self._backlog)
        self._rows: dict[str, Row] = {}
        self._included: dict[Row, bool] = {}
        self.called: set[str] = set()
        self._moments = itertools.count()
        self._passes = self._steps = 0
        self._last_step: int | None = None
        self._mixed = self._ever_mixed = False
        self._judged_pass_was_mixed = False
        self._held_in_fp32: dict[Row, float] = {}
        self._latest_output: tuple[weakref.ref[torch.Tensor], int | None] | None = None
        self._latest_gradient = 0.0

    def row(self, name: str, module: str, role: Role) -> Row:
        if name not in self._rows:
            row = self._rows[name] = Row(name, module, role)
            chosen = (fnmatch.fnmatchcase(text, glob) for text in (name, module) for glob in self._include)
            self._included[row] = not self._include or any(chosen)
        return self._rows[name]

    def take(self, row: Row, measured: Measured, inherited: float) -> None:
        if not self._included[row] or not measured.elements:
            return
        self.file(row, Sighting(measured, self.step, next(self._moments), inherited))
        if measured.values.itemsize <= 2 or (row.role is Role.GRADIENT and not self._judged_pass_was_mixed):
            row.hold_narrowly(measured.reach)
        elif row.role is not Role.GRADIENT:
            self._held_in_fp32[row] = max(self._held_in_fp32.get(row, 0), measured.reach)

    def file(self, row: Row, sighting: Sighting) -> None:
        row.take(sighting)
        if self.on_sighting:
            self._backlog.add(self.on_sighting(row, sighting.measured))

    def catch_up(self) -> None:
        """Waits for the device, and files everything that has run. Call it before the rows are read or a step ends."""
        self._backlog.finish()
        if self._backlog.was_cut_short:
            raise InputError("this watch was interrupted while it read its values, so it lacks some; start another")

    def begin_pass(self) -> None:
        self._mixed = any(p.is_floating_point() and p.itemsize == 2 for p in self._root.parameters())
        self._latest_output = None
        with unobserved():
            self._observer.begin_pass(self.step)

    def end_pass(self) -> None:
        """Only now is it known whether the model runs in 16 bits, and so holds on purpose what it holds in fp32."""
        self._passes += 1
        self._steps += self.step != self._last_step
        self._last_step = self.step
        self._observer.end_pass()
        mixed = self._mixed or self._observer.multiplies_narrowly
        self._backlog.add(self._close_pass(mixed))

    def _close_pass(self, mixed: bool) -> Task:
        yield from after_measuring()
        self._judged_pass_was_mixed, self._latest_gradient = mixed, 0.0
        self._ever_mixed |= mixed
        for row, reach in self._held_in_fp32.items() if not mixed else ():
            row.hold_narrowly(reach)
        self._held_in_fp32.clear()

    def enter(self, frame: Frame, arguments: tuple[Any, ...]) -> None:
        frame.is_first_call = frame.name not in self.called
        self.called.add(frame.name)
        for tensor in floats_in(arguments[:1]):
            self._mixed = self._mixed or _is_under_autocast(tensor)
            frame.has_input_row = is_linear(frame.module)
            if frame.has_input_row:
                with unobserved():
                    self._observer.look_at(tensor, f"{frame.name}.input", frame.name, Role.INPUT)

    def operate(self, frame: Frame, operation: Operation, arguments: Any, keywords: Any) -> Any:
        return self._observer.operate(frame, operation, arguments, keywords)

    def leave(self, frame: Frame, output: object) -> None:
        tensors = list({id(tensor): tensor for tensor in floats_in(output)}.values())
        if frame.name == self.calls.root_name:
            tensors = [tensor for tensor in tensors if not self._is_latest_output(tensor)]
        with unobserved():
            for tensor in tensors:
                self._observer.look_at(tensor, frame.name, frame.name, Role.OUTPUT)
        self.leave_again(frame.name, tensors)
        self._latest_output = (weakref.ref(tensors[0]), changes_to(tensors[0])) if tensors else None

    def _is_latest_output(self, tensor: torch.Tensor) -> bool:
        """The watched module gets a row only for what it does not merely pass on from its last submodule."""
        latest = self._latest_output
        return latest is not None and latest[0]() is tensor and latest[1] == changes_to(tensor)

    def leave_again(self, name: str, output: object) -> None:
        for tensor in floats_in(output):
            # A scalar is a loss, and its gradient is the loss scale itself.
            if self.gradient_hooks and tensor.requires_grad and tensor.dim():
                self.gradient_hooks.add(name, tensor, functools.partial(self._take_gradient, name))

    def _take_gradient(self, name: str, gradient: torch.Tensor) -> None:
        with unobserved():
            values = elements_of(gradient)
            if values is not None and values.numel():
                self._backlog.add(self._judge_gradient(name, self._backlog.keep(values)))

    def _judge_gradient(self, name: str, values: torch.Tensor) -> Task:
        measured = yield from measure(values)
        self.take(self.row(f"{name}.grad", name, Role.GRADIENT), measured, self._latest_gradient)
        self._latest_gradient = max(self._latest_gradient, measured.reach)

    def describe(self) -> list[dict[str, Any]]:
        """The lines of the file that `actprec tensor` reads; only the heading if nothing was recorded."""
        rows = sorted((row for row in self._rows.values() if row.elements), key=lambda row: row.role is Role.GRADIENT)
        heading = {
            "actprec_histograms": FILE_VERSION,
            "passes": self._passes,
            "steps": self._steps if self.step else 0,
            "mixed": self._ever_mixed,
            "fused_attention": self._observer.fused_attention,
            "include": ", ".join(self._include) or None,
        }
        return [heading, *(row.describe() for row in rows)]

    def names_if_all_excluded(self) -> str:
        """Some of the names that were seen, if `include` picks none of them."""
        return "" if any(self._included.values()) else ", ".join(itertools.islice(self._rows, 3))

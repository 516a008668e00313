"""Watching a PyTorch module. This file needs no PyTorch; the work is done in _live."""

from __future__ import annotations

import contextlib
import json
import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _arrays
from ._call import Call
from ._errors import InputError
from ._report import Report

if TYPE_CHECKING:
    import torch


class Watch:
    """A context manager that records while it is open. It can be entered again, and then goes on counting."""

    def __init__(
        self,
        module: torch.nn.Module,
        gradients: bool = False,
        every: int = 1,
        fmt: object = None,
        include: str | Sequence[str] | None = None,
    ) -> None:
        _arrays.require_module(module, "watch")
        if not isinstance(every, numbers.Integral) or every < 1:
            raise InputError(f"every={every!r} is not a whole number from 1 on")
        from ._live.recorder import Recorder
        from ._live.scalars import Scalars

        self._every: int = int(every)
        self._fmt: object = fmt
        self._include: Sequence[str] = (
            [glob.strip() for glob in include.split(",")] if isinstance(include, str) else include or []
        )
        self._recorder: Recorder = Recorder(module, gradients, self._include)
        self._scalars: Scalars | None = None if fmt is None else Scalars(fmt)
        self._recorder.on_sighting = self._scalars.take if self._scalars else None
        self._is_open: bool = False
        self._recording: contextlib.ExitStack = contextlib.ExitStack()

    def __enter__(self) -> Watch:
        if self._is_open:
            raise InputError("this watch is open already")
        self._is_open = True
        self._record_if_due()
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_open = False
        self._recording.close()

    def _record_if_due(self) -> None:
        """A step that is not recorded runs as if there were no watch, compiled code included."""
        if self._is_open and self._recorder.step % self._every == 0:
            self._recording.enter_context(self._recorder.calls.followed())
            if self._recorder.gradient_hooks:
                self._recording.callback(self._recorder.gradient_hooks.remove)

    def step(self) -> dict[str, float]:
        """Ends a training step; steps count from 0.

        If the watch has a `fmt` and recorded the step, it returns NAME/amax, NAME/headroom and NAME/saturated_share.
        """
        self._recording.close()
        self._catch_up()
        scalars = self._scalars.end_step(self._recorder.step) if self._scalars else {}
        self._recorder.step += 1
        self._record_if_due()
        return scalars

    def history(self) -> list[dict[str, Any]]:
        """The figures that `step` returned, as a dict for each step and row, with its `step` and `tensor`."""
        if self._scalars is None:
            raise InputError("only a watch with a format keeps a history, as in watch(model, fmt='fp16')")
        return self._scalars.history()

    def report(self, fmt: object = None, **options: Any) -> Report:
        """What storing everything that was seen in `fmt` would do, with the rows in the order of computing."""
        self._catch_up()
        lines = self._recorder.describe()
        if len(lines) == 1:
            raise InputError("nothing was recorded: call the module itself, as module(x), inside `with watch(module):`")
        with Call("tensor") as call:
            path = call.folder / self._recorder.calls.root_name
            path.write_text("".join(json.dumps(line) + "\n" for line in lines))
            return call.report({"fmt": self._fmt if fmt is None else fmt, **options}, [str(path)])

    def _catch_up(self) -> None:
        self._recorder.catch_up()
        if examples := self._recorder.names_if_all_excluded():
            raise InputError(f"include={','.join(self._include)!r} matches no name; they are such as {examples}")


def watch(
    module: torch.nn.Module,
    gradients: bool = False,
    every: int = 1,
    fmt: object = None,
    include: str | Sequence[str] | None = None,
) -> Watch:
    """Records every operation of the module in a `with` block, and with `gradients` those of its submodules' outputs.

    With `every=N`, only one step in N is recorded; `step()` ends a step, and with `fmt` returns its figures. `include`
    is a glob, or several, for the names of the rows or modules to record.
    """
    return Watch(module, gradients, every, fmt, include)

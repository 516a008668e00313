"""Watching a PyTorch module. This file needs no PyTorch; the hooks are in _recorder."""

from __future__ import annotations

import json
import numbers
from typing import TYPE_CHECKING, Any

from . import _arrays
from ._call import Call
from ._errors import InputError
from ._report import Report

if TYPE_CHECKING:
    import torch


class Watch:
    """A context manager that records while it is open. It can be entered again, and then goes on counting."""

    def __init__(self, module: torch.nn.Module, gradients: bool = False, every: int = 1) -> None:
        if not _arrays.is_torch(module, "Module"):
            raise InputError(f"watch takes a torch.nn.Module, not a {type(module).__name__}")
        if not isinstance(every, numbers.Integral) or every < 1:
            raise InputError(f"every={every!r} is not a whole number from 1 on")
        from ._recorder import Recorder

        self._recorder: Recorder = Recorder(module, gradients, every)

    def __enter__(self) -> Watch:
        self._recorder.attach()
        return self

    def __exit__(self, *exception: object) -> None:
        self._recorder.detach()

    def step(self) -> None:
        """Ends a training step. Steps count from 0."""
        self._recorder.step += 1

    def report(self, fmt: object = None, **options: Any) -> Report:
        """What storing everything that was seen in `fmt` would do: a row for each submodule, in order of finishing."""
        lines = self._recorder.describe()
        if not lines:
            raise InputError("nothing was recorded: call the module itself, as module(x), inside `with watch(module):`")
        with Call("tensor") as call:
            path = call.folder / self._recorder.root_name
            path.write_text("".join(json.dumps(line) + "\n" for line in [{"actprec_histograms": 1}, *lines]))
            return call.report({"fmt": fmt, **options}, [str(path)])


def watch(module: torch.nn.Module, gradients: bool = False, every: int = 1) -> Watch:
    """Records the output of every submodule in a `with` block, and with `gradients` the gradients of those outputs.

    With `every=N`, only one step in N is recorded; `step()` ends a step.
    """
    return Watch(module, gradients, every)

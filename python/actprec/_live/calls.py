"""Tells a listener of each call of a model's modules, and of each operation inside them.

Nothing is put on the model: the hooks are PyTorch's global ones, and the operations come from a dispatch mode.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import torch
from torch.nn.modules import module as global_hooks
from torch.utils import _python_dispatch as dispatch

from .._errors import InputError

COMPILED = "_orig_mod"
COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
Operation = Any
# No dispatch mode sees what is done under this, whether another watch's or the user's own.
unobserved: Callable[[], contextlib.AbstractContextManager[None]] = torch._C._DisableTorchDispatch


@dataclasses.dataclass
class Frame:
    """One call of a module."""

    module: torch.nn.Module
    name: str
    is_first_call: bool = False
    has_input_row: bool = False
    operations: dict[str, int] = dataclasses.field(default_factory=dict)
    latest: str | None = None
    """The innermost module that last finished during this call."""

    def name_next(self, operation: str) -> str:
        count = self.operations[operation] = self.operations.get(operation, 0) + 1
        return f"{self.name}/{operation}" + (f"#{count}" if count > 1 else "")


class Listener(Protocol):
    def begin_pass(self) -> None: ...
    def enter(self, frame: Frame, arguments: tuple[Any, ...]) -> None: ...
    def operate(self, frame: Frame, operation: Operation, arguments: Any, keywords: Any) -> Any: ...
    def leave(self, frame: Frame, output: object) -> None: ...
    def leave_again(self, name: str, output: object) -> None: ...
    def end_pass(self) -> None: ...


def uncompiled(module: torch.nn.Module) -> torch.nn.Module:
    return module._modules.get(COMPILED, module)


def plain_name(name: str) -> str:
    return ".".join(part for part in name.split(".") if part != COMPILED)


class _PlainExecution:
    """While any model is followed, compiled code and PyTorch's fused transformer layers stand aside."""

    def __init__(self) -> None:
        self._users = 0
        self._undo = contextlib.ExitStack()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        if not self._users:
            self._switch_on()
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self._undo.close()

    def _switch_on(self) -> None:
        if hasattr(torch.compiler, "set_stance"):  # since PyTorch 2.6
            self._undo.enter_context(torch.compiler.set_stance("force_eager"))
        self._undo.callback(torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled())
        torch.backends.mha.set_fastpath_enabled(False)
        warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when there are global hooks")


PLAIN_EXECUTION = _PlainExecution()


@functools.cache
def _arrives_undivided(operation: Operation) -> bool:
    """Inference mode skips the step that divides `matmul` or `linear` into the operations that do the work."""
    has_kernel = operation.has_kernel_for_dispatch_key
    return bool(has_kernel(COMPOSITE) and not has_kernel(torch._C.DispatchKey.CPU))


class _Mode(dispatch.TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, frames: list[Frame], listener: Listener) -> None:
        super().__init__()
        self._frames, self._listener = frames, listener

    def __torch_dispatch__(self, operation: Operation, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        keywords = kwargs or {}
        if not isinstance(operation, torch._ops.OpOverload) or operation.namespace == "prim":
            return operation(*args, **keywords)
        if not types and _arrives_undivided(operation):
            with self:
                return operation._op_dk(COMPOSITE, *args, **keywords)
        return self._listener.operate(self._frames[-1], operation, args, keywords)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.frames: list[Frame] = []


class Calls:
    def __init__(self, root: torch.nn.Module, listener: Listener) -> None:
        modules = {plain_name(name): uncompiled(module) for name, module in root.named_modules()}
        if any(isinstance(module, torch.jit.ScriptModule) for module in modules.values()):
            raise InputError("a TorchScript module takes no hooks; give the module that it was made from")
        self.root_name = type(modules[""]).__name__
        while self.root_name in modules:
            self.root_name += "'"
        # The modules are held too, so that no other can come to have the same id.
        self._known = {id(module): (name or self.root_name, module) for name, module in modules.items()}
        self._listener = listener
        self._thread = _Thread()

    @contextlib.contextmanager
    def followed(self) -> Iterator[None]:
        hooks: list[Callable[[], None]] = [
            global_hooks.register_module_forward_pre_hook(self._before).remove,
            global_hooks.register_module_forward_hook(self._after, always_call=True).remove,
        ]
        try:
            with PLAIN_EXECUTION.held():
                yield
        finally:
            for remove in hooks:
                remove()
            if self._thread.frames:  # no hook runs after a KeyboardInterrupt
                self._end_pass()

    def _before(self, module: torch.nn.Module, arguments: tuple[Any, ...]) -> None:
        frames = self._thread.frames
        if id(module) not in self._known or _in_backward_pass():
            return
        frames.append(Frame(module, self._known[id(module)][0]))
        if len(frames) == 1:
            dispatch._push_mode(_Mode(frames, self._listener))
            self._listener.begin_pass()
        self._listener.enter(frames[-1], arguments)

    def _after(self, module: torch.nn.Module, arguments: object, output: object) -> None:
        frames = self._thread.frames
        if id(module) in self._known and _in_backward_pass():  # activation checkpointing calls it a second time
            self._listener.leave_again(self._known[id(module)][0], output)
        elif frames and frames[-1].module is module:
            frame = frames[-1]
            try:
                self._listener.leave(frame, output)
            finally:
                if len(frames) == 1:
                    self._end_pass()
                else:
                    frames.pop()
                    frames[-1].latest = frame.latest or frame.name

    def _end_pass(self) -> None:
        self._thread.frames.clear()
        dispatch._pop_mode()
        self._listener.end_pass()


def _in_backward_pass() -> bool:
    return bool(torch._C._current_graph_task_id() != -1)

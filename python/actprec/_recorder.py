"""The hooks of a watch, which hand each output and its gradient to a histogram, and change neither."""

from __future__ import annotations

import dataclasses
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch.utils.hooks import RemovableHandle
from torch.utils.weak import WeakTensorKeyDictionary

from ._errors import InputError
from ._histogram import Histogram

GRADIENT_SUFFIX = ".grad"
Hook = Callable[..., None]


def _tensors_in(output: object) -> Iterator[torch.Tensor]:
    if isinstance(output, torch.Tensor):
        if output.is_floating_point() and not output.is_meta and output.numel():
            yield output
    elif isinstance(output, Mapping):
        yield from _tensors_in(list(output.values()))
    elif isinstance(output, (tuple, list)):
        for item in output:
            yield from _tensors_in(item)
    elif dataclasses.is_dataclass(output):
        yield from _tensors_in([getattr(output, field.name, None) for field in dataclasses.fields(output)])


def _elements(tensor: torch.Tensor) -> torch.Tensor:
    """As a plain tensor, outside autograd."""
    tensor = tensor.detach()
    if hasattr(tensor, "to_local"):  # this process's part of a distributed tensor
        tensor = tensor.to_local()
    if tensor.is_nested:
        return torch.cat([part.reshape(-1) for part in tensor.unbind()])
    return tensor.to_dense()


def _without_mask(tensor: torch.Tensor) -> torch.Tensor:
    """Attention layers pass their masks on beside their results. A mask holds the lowest value of any type."""
    if tensor.itemsize == 1:  # FP8 cannot be compared
        return tensor
    masked = tensor <= torch.finfo(tensor.dtype).min
    return tensor[~masked] if masked.any() else tensor


def _changes(tensor: torch.Tensor) -> int | None:
    """How often it has been changed in place; inference mode does not count."""
    return None if tensor.is_inference() else tensor._version


def _in_backward_pass() -> bool:
    return bool(torch._C._current_graph_task_id() != -1)


def _gradient_hooks(output: torch.Tensor, take: Hook) -> Iterator[tuple[torch.Tensor, Hook]]:
    """The hooks that bring `take` the output's gradient, each with the tensor that it belongs on.

    If a view is later changed in place, as a Linear's output is by ReLU(inplace=True), autograd passes the view by, and
    its gradient is a part of its base's.
    """
    arrived = False

    def on_output(gradient: torch.Tensor | None) -> None:
        nonlocal arrived
        arrived = True
        if gradient is not None:
            take(gradient)

    yield output, on_output
    base = output._base
    if base is None or base.is_leaf or output.is_nested or not base.is_contiguous() or base.dtype != output.dtype:
        return
    shape, stride, offset = output.shape, output.stride(), int(output.storage_offset()) - int(base.storage_offset())
    witness, changes = output.detach(), _changes(output)
    witness.data = witness.new_empty(0)  # it still counts the changes, but keeps no memory alive

    def on_base(gradient: torch.Tensor | None) -> None:
        nonlocal arrived
        if not arrived and gradient is not None and _changes(witness) != changes:
            whole = gradient.contiguous()
            take(whole.as_strided(shape, stride, whole.storage_offset() + offset))
        arrived = False

    yield base, on_base


class Recorder:
    def __init__(self, root: torch.nn.Module, gradients: bool, every: int) -> None:
        self.root_name = type(root).__name__
        self.step = 0
        self._root = root
        self._gradients = gradients
        self._every = every
        self._handles: list[RemovableHandle] = []
        # Hooks on tensors go away with autograd's graph, so only those that are still there are remembered.
        self._tensor_handles: weakref.WeakKeyDictionary[Hook, RemovableHandle] = weakref.WeakKeyDictionary()
        self._hooked_leaves = WeakTensorKeyDictionary()
        self._outputs: dict[str, Histogram] = {}
        self._output_gradients: dict[str, Histogram] = {}
        self._latest: tuple[weakref.ref[torch.Tensor], int | None] | None = None
        self._lock = threading.Lock()

    def attach(self) -> None:
        if self._handles:
            raise InputError("this watch is open already")
        modules = dict(self._root.named_modules())
        if any(isinstance(module, torch.jit.ScriptModule) for module in modules.values()):
            raise InputError("a TorchScript module takes no hooks; watch the module that it was made from")
        while self.root_name in modules:
            self.root_name += "'"
        for name, module in modules.items():
            self._handles.append(module.register_forward_hook(self._forward_hook(name or self.root_name)))

    def detach(self) -> None:
        for handle in [*self._handles, *self._tensor_handles.values()]:
            handle.remove()
        self._handles.clear()
        self._tensor_handles.clear()
        self._hooked_leaves.clear()

    def describe(self) -> list[dict[str, Any]]:
        gradients = [(name + GRADIENT_SUFFIX, histogram) for name, histogram in self._output_gradients.items()]
        return [histogram.describe(name, self.step > 0) for name, histogram in [*self._outputs.items(), *gradients]]

    def _is_watching(self) -> bool:
        return bool(self._handles) and self.step % self._every == 0

    def _add(self, histograms: dict[str, Histogram], name: str, elements: torch.Tensor) -> None:
        # Counts that were made under inference mode could not be added to outside it.
        with self._lock, torch.inference_mode(False):
            if elements.numel():
                if name not in histograms:
                    histograms[name] = Histogram(elements.dtype)
                histograms[name].add(elements, self.step)

    def _forward_hook(self, name: str) -> Hook:
        def hook(module: torch.nn.Module, inputs: object, output: object) -> None:
            if self._is_watching():
                self._record(name, list({id(tensor): tensor for tensor in _tensors_in(output)}.values()))

        return hook

    def _record(self, name: str, tensors: list[torch.Tensor]) -> None:
        if name == self.root_name and self._outputs:
            tensors = [tensor for tensor in tensors if not self._is_latest(tensor)]
        for index, tensor in enumerate(tensors):
            # Activation checkpointing computes an output a second time.
            if not _in_backward_pass():
                elements = _elements(tensor)
                self._add(self._outputs, name, _without_mask(elements) if index else elements)
            if self._gradients and tensor.requires_grad:
                self._await_gradient(name, tensor)
        self._latest = (weakref.ref(tensors[0]), _changes(tensors[0])) if tensors and name != self.root_name else None

    def _is_latest(self, tensor: torch.Tensor) -> bool:
        """The watched module gets a row only for what it does not merely pass on from its last submodule."""
        return self._latest is not None and self._latest[0]() is tensor and self._latest[1] == _changes(tensor)

    def _await_gradient(self, name: str, output: torch.Tensor) -> None:
        if output.is_leaf:  # a parameter outlives the step, and must not gather hooks
            names = self._hooked_leaves.setdefault(output, set())
            if name in names:
                return
            names.add(name)

        def take(gradient: torch.Tensor) -> None:
            if self._is_watching():
                self._add(self._output_gradients, name, _elements(gradient))

        for tensor, hook in _gradient_hooks(output, take):
            self._tensor_handles[hook] = tensor.register_hook(hook)

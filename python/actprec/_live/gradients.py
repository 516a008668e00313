"""Hooks that bring the gradient of a module's output, and change nothing."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator

import torch
from torch.utils.hooks import RemovableHandle
from torch.utils.weak import WeakTensorKeyDictionary

from .tensors import changes_to

Hook = Callable[..., None]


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
    witness, changes = output.detach(), changes_to(output)
    witness.data = witness.new_empty(0)  # it still counts the changes, but keeps no memory alive

    def on_base(gradient: torch.Tensor | None) -> None:
        nonlocal arrived
        if not arrived and gradient is not None and changes_to(witness) != changes:
            whole = gradient.contiguous()
            take(whole.as_strided(shape, stride, whole.storage_offset() + offset))
        arrived = False

    yield base, on_base


class GradientHooks:
    def __init__(self) -> None:
        # Hooks on tensors go away with autograd's graph, so only those that are still there are remembered.
        self._handles: weakref.WeakKeyDictionary[Hook, RemovableHandle] = weakref.WeakKeyDictionary()
        self._hooked_leaves = WeakTensorKeyDictionary()

    def add(self, name: str, output: torch.Tensor, take: Hook) -> None:
        if output.is_leaf:  # a parameter outlives the step, and must not gather hooks
            names = self._hooked_leaves.setdefault(output, set())
            if name in names:
                return
            names.add(name)
        for tensor, hook in _gradient_hooks(output, take):
            self._handles[hook] = tensor.register_hook(hook)

    def remove(self) -> None:
        for handle in list(self._handles.values()):
            handle.remove()
        self._handles.clear()
        self._hooked_leaves.clear()

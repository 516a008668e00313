"""Records the operations that PyTorch really runs, forward and backward, as a typed formula."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ._errors import InputError
from ._formula import Node, constant
from ._operations import COMPARISONS, COPIES, FILLS, RULES, VIEWS, Rule

WAY_OUT = "sweep measures any callable, and explain takes any formula as text"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# PyTorch's words, when Python asks a tensor of several elements for one value.
READS_A_VALUE = re.compile("Boolean value of Tensor|converted to (Python scalars|Scalar)")
# Arguments that choose between others, and so keep their own type.
CONDITIONS = "condition", "mask"


def _named_arguments(operation: Any, positional: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    declared = operation._schema.arguments
    defaults = {argument.name: argument.default_value for argument in declared if argument.has_default_value()}
    return {**defaults, **{argument.name: value for argument, value in zip(declared, positional)}, **keywords}


def _refusal(operation: Any) -> InputError:
    name = operation._schema.name.replace("::", ".")
    return InputError(f"explain does not know the operation {name}; {WAY_OUT}")


def _whole_view(operation: Any, tensor: torch.Tensor, view: torch.Tensor) -> torch.Tensor:
    if not view.is_contiguous() or view.numel() != tensor.numel() or view.dtype != tensor.dtype:
        raise _refusal(operation)
    return view


def _without_factor(text: str, name: str) -> str:
    return re.sub(rf"(?<![*/])(\*\{{{name}\}}|\{{{name}\}}\*)(?!\*)", "", text)


def _instantiate(text: str, operands: dict[str, Node], dtype: torch.dtype) -> Node:
    for name, operand in operands.items():
        if operand.value == 1:  # as the incoming gradient is; such a step would only be in the reader's way
            text = _without_factor(text, name)
    for statement in text.split(";"):
        binding = re.fullmatch(r" *(\w+)=(.*)", statement)
        template = binding[2] if binding else statement.strip()
        names = list(dict.fromkeys(PLACEHOLDER.findall(template)))
        numbered = template.format_map({name: f"{{{index}}}" for index, name in enumerate(names)})
        node = Node(numbered, tuple(operands[name] for name in names), dtype)
        if binding:
            operands[binding[1]] = node
    return node


class Tracer(TorchDispatchMode):
    """Values are known by their storage, so a change in place reaches every view. All else is a constant."""

    def __init__(self, inputs: Mapping[str, torch.Tensor]) -> None:
        super().__init__()
        self._nodes: dict[torch.UntypedStorage, Node] = {}
        for name, tensor in inputs.items():
            self._nodes[tensor.untyped_storage()] = Node(name).cast(tensor.dtype)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        super().__exit__(kind, error, traceback)
        if isinstance(error, (RuntimeError, ValueError)) and READS_A_VALUE.search(str(error)):
            raise InputError("explain cannot follow Python's `if` or .item() on the input; use torch.where") from error

    def node(self, value: Any) -> Node:
        if not isinstance(value, torch.Tensor):
            return constant(value)
        if self._is_traced(value):
            return self._nodes[value.untyped_storage()]
        values = set(value.detach().double().flatten().tolist())
        if len(values) != 1:
            raise InputError(
                "explain met a tensor of several values that no PyTorch operation made from the input, such as a "
                f"weight, or the result of NumPy or of a kernel of your own; {WAY_OUT}"
            )
        return constant(values.pop())

    def _is_traced(self, value: object) -> bool:
        if isinstance(value, (list, tuple)):
            return any(map(self._is_traced, value))
        return isinstance(value, torch.Tensor) and value.untyped_storage() in self._nodes

    def __torch_dispatch__(
        self, func: Any, types: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        given = _named_arguments(func, args, kwargs or {})
        name = func._schema.name.removeprefix("aten::").removesuffix("_")
        if torch.Tag.nondeterministic_seeded in func.tags:
            raise _refusal(func)
        if not self._is_traced(list(given.values())):
            return func(*args, **kwargs or {})
        if name in VIEWS:
            return _whole_view(func, given["self"], func(*args, **kwargs or {}))
        if name not in RULES and name not in COPIES and (name not in FILLS or self._is_traced(given.get("value"))):
            raise _refusal(func)
        # Before the operation, which may overwrite its operands.
        text = self._text(name, given, func)
        operands = {key: self.node(given[key]) for key in PLACEHOLDER.findall(text) if key in given}
        compared = torch.result_type(given["self"], given["other"]) if name in COMPARISONS else None
        results = func(*args, **kwargs or {})
        result = results[0] if isinstance(results, tuple) else results
        if name == "sum" and result.numel() != given["self"].numel():
            raise _refusal(func)
        if all(operand.value is not None for operand in operands.values()):
            self._nodes.pop(result.untyped_storage(), None)
        elif name in COPIES:
            self._nodes[result.untyped_storage()] = operands[COPIES[name]].cast(result.dtype)
        else:
            self._nodes[result.untyped_storage()] = self._step(func, name, text, operands, result, compared)
        return results

    @staticmethod
    def _text(name: str, given: Mapping[str, Any], operation: Any) -> str:
        if name not in RULES:
            return f"{{{COPIES[name]}}}" if name in COPIES else ""
        choice = RULES[name].text
        text = choice if isinstance(choice, str) else choice(given)
        if text is None:
            raise _refusal(operation)
        return text

    @staticmethod
    def _step(
        operation: Any,
        name: str,
        text: str,
        operands: Mapping[str, Node],
        result: torch.Tensor,
        compared: torch.dtype | None,
    ) -> Node:
        rule: Rule = RULES[name]
        stored = compared or result.dtype
        if stored == torch.bool:
            return _instantiate(text, dict(operands), stored)
        if not stored.is_floating_point:
            raise _refusal(operation)
        working = torch.promote_types(stored, torch.float32) if rule.fused else stored
        typed: dict[str, Node] = {}
        casts: dict[Node, Node] = {}
        for key, node in operands.items():
            if node.value is not None and rule.rounds_constants and result.is_cpu and stored.itemsize == 2:
                node = constant(torch.tensor(node.value, dtype=stored).item())
            typed[key] = node if key in CONDITIONS else casts.setdefault(node, node.cast(stored).cast(working))
        node = _instantiate(text, typed, result.dtype if compared else working)
        if text.startswith("where") and not rule.fused:
            node.dtype = None  # both branches may be constants, which have no type
        return node if compared else node.cast(stored)

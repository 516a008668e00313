"""A typed formula as a graph, and its text."""

from __future__ import annotations

import dataclasses
import math
import re
from collections import Counter

import torch

from ._errors import InputError

CASTS = {torch.float64: "double()", torch.float32: "float()", torch.float16: "half()", torch.bfloat16: "bfloat16()"}
# A longer part gets a name of its own, which also keeps nesting far from the program's limit.
LONGEST_INLINE = 60
# A name or a number, then calls and methods, once all that is in parentheses has been removed.
NEEDS_NO_PARENTHESES = re.compile(r"[\w.]+")


@dataclasses.dataclass(eq=False)
class Node:
    """`template` has {0}, {1}... for the operands. A constant has no type, and a condition's is bool."""

    template: str
    operands: tuple[Node, ...] = ()
    dtype: torch.dtype | None = None
    value: float | None = None

    def cast(self, dtype: torch.dtype) -> Node:
        if dtype == self.dtype or self.value is not None:
            return self
        if not dtype.is_floating_point:
            raise InputError(f"explain cannot follow a cast to {dtype}; it knows only floating-point types")
        return Node("{0}." + CASTS.get(dtype, f"to({dtype})"), (self,), dtype)


def constant(value: float) -> Node:
    value = float(value)
    if math.isnan(value):
        raise InputError("explain cannot follow a constant that is NaN")
    return Node(repr(value).removesuffix(".0"), value=value)


def _is_atom(text: str) -> bool:
    while (outer := re.sub(r"\([^()]*\)", "", text)) != text:
        text = outer
    return bool(NEEDS_NO_PARENTHESES.fullmatch(text))


def _in_order(root: Node) -> list[Node]:
    """Each node once, after its operands."""
    done: dict[Node, None] = {}
    waiting = [root]
    while waiting:
        missing = [operand for operand in waiting[-1].operands if operand not in done]
        if missing:
            waiting.extend(reversed(missing))
        else:
            done[waiting.pop()] = None
    return list(done)


def _fill(template: str, operands: list[str]) -> str:
    def place(match: re.Match[str]) -> str:
        operand = operands[int(match[1])]
        is_argument = template[: match.start()].endswith(("(", ",")) and template[match.end() :].startswith((")", ","))
        return operand if is_argument or _is_atom(operand) else f"({operand})"

    return re.sub(r"\{(\d+)\}", place, template)


def text(root: Node) -> str:
    """What is used twice is bound to a name, so that it stays one step."""
    nodes = _in_order(root)
    uses: Counter[Node] = Counter()
    for node in nodes:
        uses.update(node.operands[int(index)] for index in re.findall(r"\{(\d+)\}", node.template))
    bindings: list[str] = []
    texts: dict[Node, str] = {}
    for node in nodes:
        texts[node] = _fill(node.template, [texts[operand] for operand in node.operands])
        if node.operands and node is not root and (uses[node] > 1 or len(texts[node]) > LONGEST_INLINE):
            name = f"t{len(bindings) + 1}"
            bindings.append(f"{name}={texts[node]}; ")
            texts[node] = name
    return "".join(bindings) + texts[root]

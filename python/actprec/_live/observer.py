"""Looks at every operation of a forward pass, and hands what it sees to a ledger of rows."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch

from . import origins, twins
from .calls import Frame, Operation, plain_name, unobserved
from .marks import NEVER_OVERFLOW, POLE_AT_ZERO, find_marks
from .origins import Origin, Origins
from .rows import Role, Row
from .tensors import FP16_OVERFLOW, LARGE, Extent, changes_to, comparable, elements_of, extent_of, floats_in

ALLOCATIONS = frozenset("empty empty_like empty_strided empty_permuted new_empty new_empty_strided".split())
# These fill only a part of their first argument, so the rest may be whatever the memory held.
SCATTERS = ("index_put", "_index_put", "index_copy", "index_fill", "scatter", "masked_", "put")
# Collectives finish later, and their buffers cannot be read until then.
DISTRIBUTED = ("c10d", "_c10d", "fsdp")
PRODUCTS = frozenset("mm addmm bmm baddbmm mv addmv convolution _grouped_mm".split())


class Kind(NamedTuple):
    name: str
    computes: bool
    pointwise: bool
    in_place: bool


@functools.cache
def _kind_of(operation: Operation) -> Kind:
    name = operation.overloadpacket.__name__
    is_view = operation.is_view or torch.Tag.inplace_view in operation.tags or name == "_unsafe_view"
    computes = not is_view and not operation.namespace.startswith(DISTRIBUTED)
    pointwise = torch.Tag.pointwise in operation.tags and not any(a.is_out for a in operation._schema.arguments)
    return Kind(name, computes, pointwise, operation._schema.is_mutable)


class Operand(NamedTuple):
    tensor: torch.Tensor
    values: torch.Tensor
    origin: Origin


class Ledger(Protocol):
    step: int
    excuses_absorbed: bool

    def row(self, name: str, module: str, role: Role) -> Row: ...
    def take(self, row: Row, values: torch.Tensor, extent: Extent, inherited: float) -> None: ...


class Observer:
    def __init__(self, root: torch.nn.Module, ledger: Ledger) -> None:
        self.fused_attention = False
        self.multiplies_narrowly = False
        """In this pass, some matrix product had a result of 16 bits."""
        self._root, self._ledger = root, ledger
        self._origins = Origins()
        self._weights: dict[str, tuple[tuple[Any, ...], Origin]] = {}

    def begin_pass(self) -> None:
        """Weights are measured once in a step, unless they change."""
        self._origins, self.multiplies_narrowly = Origins(), False
        for name, parameter in self._root.named_parameters():
            values = elements_of(parameter) if any(True for _ in floats_in(parameter)) else None
            if values is None or not values.untyped_storage().nbytes():
                continue
            state = self._ledger.step, values.data_ptr(), changes_to(parameter)
            if name not in self._weights or self._weights[name][0] != state:
                self._weights[name] = state, self._origins.of_given(values, weight=plain_name(name))
            self._origins.set(values, self._weights[name][1])

    def end_pass(self) -> None:
        self._origins = Origins()

    def look_at(self, tensor: torch.Tensor, name: str, module: str, role: Role) -> None:
        """For a module's output, or a layer's input."""
        for _, values, origin in self._operands([tensor]):
            if origin.twins:
                origin.twins.settle(values)
            row, values = self._ledger.row(name, module, role), comparable(values)
            row.quadratic |= origin.quadratic
            inherited, origin.reported = origin.reach if origin.reported else 0, True
            self._ledger.take(row, *origins.without(origin.marks, values, extent_of(values)), inherited)

    def operate(self, frame: Frame, operation: Operation, arguments: Sequence[Any], keywords: Any) -> Any:
        kind = _kind_of(operation)
        if not kind.computes or kind.name in ALLOCATIONS:
            result = operation(*arguments, **keywords)
            if kind.computes:
                self._note_blank(result)
            return result
        with unobserved():
            # These two only write to their first argument, and those like `zeros_like` only read its shape.
            overwrites = kind.name in ("copy_", "fill_", "zero_") or kind.name.endswith("_like")
            operands = self._operands(arguments[overwrites:])
            if kind.name in PRODUCTS:
                self._look_at_functional_input(frame, operands)
            copies = self._follow_twins(kind, operation, arguments, keywords, operands)
            samples = self._samples(frame, kind, operands)
        result = operation(*arguments, **keywords)
        with unobserved():
            # ATen's further results are statistics for the backward pass, which are held in fp32.
            tensors = list(floats_in(result[:1] if operation.namespace == "aten" and type(result) is tuple else result))
            self.fused_attention |= "scaled_dot_product" in kind.name
            name = frame.name_next(kind.name) if tensors else f"{frame.name}/{kind.name}"
            for values in map(elements_of, tensors):
                if values is None or not values.numel() or self._is_partly_blank(kind, values):
                    continue
                row = self._ledger.row(name, frame.name, Role.OPERATION)
                origin, kept, extent = self._trace(kind, arguments, operands, comparable(values), row, samples)
                self._judge_overflow(kind, (operation, arguments, keywords), operands, copies, values, origin, row)
                self._ledger.take(row, kept, extent, max((operand.origin.reach for operand in operands), default=0))
                self._remember(kind, values, origin)
            if not tensors:
                self._settle(operands)
            self._report_given(frame, name, operands)
        return result

    def _operands(self, arguments: Sequence[Any]) -> list[Operand]:
        operands = []
        for tensor in floats_in(arguments):
            values = elements_of(tensor)
            if values is None:
                continue
            origin = self._origins.find(values)
            if origin is None:
                whole = tensor if tensor._base is None or tensor._base.dtype != tensor.dtype else tensor._base
                # FSDP gathers a module's weights only when it is called.
                weight = "" if isinstance(whole, torch.nn.Parameter) else None
                origin = self._origins.of_given(values, elements_of(whole), weight)
            operands.append(Operand(tensor, values, origin))
        return operands

    def _note_blank(self, result: object) -> None:
        with unobserved():
            for values in map(elements_of, floats_in(result)):
                if values is not None:
                    self._origins.set(values, Origin(blank=True))

    def _is_partly_blank(self, kind: Kind, values: torch.Tensor) -> bool:
        origin = self._origins.find(values) if kind.name.startswith(SCATTERS) else None
        return bool(origin and origin.blank)

    def _look_at_functional_input(self, frame: Frame, operands: Sequence[Operand]) -> None:
        """Experts and PyTorch's own attention multiply by weights that belong to no linear module."""
        factors = [operand for operand in operands if operand.values.dim() > 1][-2:]
        inputs = [operand for operand in factors if operand.origin.weight is None]
        if len(factors) == 2 and len(inputs) == 1 and not frame.has_input_row:
            self.look_at(inputs[0].tensor, f"{frame.name}.input", frame.name, Role.INPUT)

    def _samples(self, frame: Frame, kind: Kind, operands: Sequence[Operand]) -> tuple[torch.Tensor, ...]:
        """Taken only in a module's first call, and before the operation, which may overwrite its operand."""
        if not frame.is_first_call or not (kind.pointwise or kind.name in origins.MOVES):
            return ()
        earlier = [sample for operand in operands for sample in operand.origin.samples]
        return (*earlier, *(origins.sample_of(operand.values) for operand in operands))[-origins.SAMPLES_KEPT :]

    def _trace(
        self,
        kind: Kind,
        arguments: Sequence[Any],
        operands: Sequence[Operand],
        values: torch.Tensor,
        row: Row,
        samples: tuple[torch.Tensor, ...],
    ) -> tuple[Origin, torch.Tensor, Extent]:
        """The result's origin, and its elements without those that are meant to be huge."""
        origin, kept, extent = Origin(samples=samples), values, extent_of(values)
        if extent.reach >= LARGE:
            marked = [(operand.values, operand.origin.marks) for operand in operands if operand.origin.marks]
            found = find_marks(kind.name, kind.pointwise, arguments, marked, values)
            if found:
                kept, origin.marks = values[~found[0]], found[1]
                extent = extent_of(kept)
                row.exact_infinities |= not marked and kind.name.rstrip("_") in {*NEVER_OVERFLOW, *POLE_AT_ZERO}
        origin.reach = extent.reach
        sources = [operand.origin for operand in operands]
        origins.follow_norm(kind.name, arguments, sources, row, origin)
        if kind.pointwise or kind.name in origins.MOVES:
            row.quadratic |= any(source.quadratic for source in sources)
            row.quadratic |= bool(samples) and extent.lowest == 0 and origins.is_squared_relu(values, samples)
            origin.quadratic = row.quadratic
        if kind.name in origins.MOVES and sources:
            origin.weight = sources[0].weight
        self.multiplies_narrowly |= kind.name in PRODUCTS and values.itemsize <= 2
        return origin, kept, extent

    def _follow_twins(
        self, kind: Kind, operation: Operation, arguments: Sequence[Any], keywords: Any, operands: Sequence[Operand]
    ) -> tuple[torch.Tensor, torch.Tensor] | None:
        twinned = {id(tensor): (values, origin.twins) for tensor, values, origin in operands if origin.twins}
        if not twinned:
            return None
        if not kind.pointwise or not all(pair.stand_for(values) for values, pair in twinned.values()):
            self._settle(operands)
            return None
        pairs = [twinned[id(value)][1] if id(value) in twinned else None for value in arguments]
        return twins.repeat(operation, arguments, keywords, pairs)

    def _judge_overflow(
        self,
        kind: Kind,
        call: tuple[Operation, Sequence[Any], Any],
        operands: Sequence[Operand],
        copies: tuple[torch.Tensor, torch.Tensor] | None,
        values: torch.Tensor,
        origin: Origin,
        row: Row,
    ) -> None:
        overflows = origin.reach >= FP16_OVERFLOW
        sources = [operand.origin for operand in operands]
        starts_here = overflows and all(source.reach < FP16_OVERFLOW for source in sources)
        if copies is None and starts_here and kind.pointwise and not kind.in_place and self._ledger.excuses_absorbed:
            copies = twins.repeat(*call, [None] * len(call[1]))
        row.overflowed |= overflows
        row.exposed |= overflows and copies is None
        if copies is not None:
            earlier = [earlier for source in sources if source.twins for earlier in source.twins.rows]
            origin.twins = twins.twins_of(values, copies, tuple(dict.fromkeys([*earlier, *[row] * overflows])))

    @staticmethod
    def _settle(operands: Sequence[Operand]) -> None:
        for operand in operands:
            if operand.origin.twins:
                operand.origin.twins.settle(operand.values)

    def _remember(self, kind: Kind, values: torch.Tensor, origin: Origin) -> None:
        rest = self._origins.find(values) if kind.in_place else None
        if rest and values.numel() * values.itemsize < values.untyped_storage().nbytes():
            origin.reach, origin.marks = max(origin.reach, rest.reach), origin.marks or rest.marks
            origin.blank = rest.blank
        self._origins.set(values, origin)

    def _report_given(self, frame: Frame, name: str, operands: Sequence[Operand]) -> None:
        """A weight or an argument that does not fit is an overflow, however small the result."""
        for _, values, origin in operands:
            if not origin.reported and origin.reach >= LARGE:
                origin.reported = True
                row = self._ledger.row(origin.weight or f"{name}.operand", frame.name, Role.GIVEN)
                values = comparable(values)
                self._ledger.take(row, *origins.without(origin.marks, values, extent_of(values)), 0)

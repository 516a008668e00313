"""Looks at every operation of a forward pass, and keeps what judging it will need. It reads no values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from . import squares
from .backlog import Backlog
from .calls import Frame, Operation, unobserved
from .judge import Call, Judge, Ledger, Operand, Result
from .kinds import ALLOCATIONS, MOVES, PRODUCTS, SCATTERS, Kind, kind_of
from .marks import ALIGNED
from .origins import Origin, Origins
from .rows import Role
from .tensors import elements_of, floats_in, layout_of


class Argument(NamedTuple):
    tensor: torch.Tensor
    values: torch.Tensor
    origin: Origin


class Observer:
    def __init__(self, root: torch.nn.Module, ledger: Ledger, backlog: Backlog) -> None:
        self.fused_attention = False
        self.multiplies_narrowly = False
        """In this pass, some matrix product had a result of 16 bits."""
        self._judge, self._backlog = Judge(ledger), backlog
        self._origins = Origins(root, backlog)

    def begin_pass(self, step: int) -> None:
        self.multiplies_narrowly = False
        self._origins.begin_pass(step)

    def end_pass(self) -> None:
        self._origins.end_pass()
        self._backlog.add(self._judge.end_pass())

    def look_at(self, tensor: torch.Tensor, name: str, module: str, role: Role) -> None:
        """For a module's output or a layer's input. It is measured afresh: a user's kernel may have written it."""
        for _, values, origin in self._floats([tensor]):
            self._backlog.add(self._judge.tensor(self._backlog.keep(values), origin, name, module, role))

    def operate(self, frame: Frame, operation: Operation, arguments: Sequence[Any], keywords: Any) -> Any:
        kind = kind_of(operation)
        if not kind.computes or kind.name in ALLOCATIONS:
            result = operation(*arguments, **keywords)
            if kind.computes:
                self._note_blank(result)
            return result
        with unobserved():
            floats = self._floats(arguments if kind.reads_first else arguments[1:])
            if kind.name in PRODUCTS:
                self._look_at_functional_input(frame, floats)
            samples = self._samples(frame, kind, floats)
            kept, operands = self._keep_arguments(kind, arguments, floats)
        result = operation(*arguments, **keywords)
        with unobserved():
            # ATen's further results are statistics for the backward pass, which are held in fp32.
            tensors = floats_in(result[:1] if type(result) is tuple and operation.namespace == "aten" else result)
            self.fused_attention |= "scaled_dot_product" in kind.name
            name = frame.name_next(kind.name) if tensors else f"{frame.name}/{kind.name}"
            call = Call(kind, name, frame.name, operation, kept, keywords if kind.pointwise else {}, operands)
            tasks = [
                self._judge.result(call, self._keep_result(call, values, samples))
                for values in map(elements_of, tensors)
                if values is not None and values.numel() and not self._is_partly_blank(kind, values)
            ]
            self._backlog.add(*tasks or [self._judge.use(call)])
        return result

    def _floats(self, arguments: Sequence[Any]) -> list[Argument]:
        return [
            Argument(tensor, values, self._origins.of(tensor, values))
            for tensor in floats_in(arguments)
            if (values := elements_of(tensor)) is not None and values.numel()
        ]

    def _note_blank(self, result: object) -> None:
        with unobserved():
            for values in map(elements_of, floats_in(result)):
                if values is not None:
                    self._origins.set(values, Origin(blank=True))

    def _is_partly_blank(self, kind: Kind, values: torch.Tensor) -> bool:
        origin = self._origins.made(values) if kind.name.startswith(SCATTERS) else None
        return bool(origin and origin.blank)

    def _look_at_functional_input(self, frame: Frame, floats: Sequence[Argument]) -> None:
        """Experts and PyTorch's own attention multiply by weights that belong to no linear module."""
        factors = [argument for argument in floats if argument.values.dim() > 1][-2:]
        inputs = [argument for argument in factors if argument.origin.weight is None]
        if len(factors) == 2 and len(inputs) == 1 and not frame.has_input_row:
            self.look_at(inputs[0].tensor, f"{frame.name}.input", frame.name, Role.INPUT)

    def _samples(self, frame: Frame, kind: Kind, floats: Sequence[Argument]) -> tuple[torch.Tensor, ...]:
        """Taken only in a module's first call, and before the operation, which may overwrite its operand."""
        if not frame.is_first_call or not (kind.pointwise or kind.name in MOVES):
            return ()
        earlier = [sample for argument in floats for sample in argument.origin.samples]
        own = (squares.sample_of(values) for _, values, origin in floats if origin.weight is None and values.dim())
        return (*earlier, *own)[-squares.SAMPLES_KEPT :]

    def _keep_arguments(
        self, kind: Kind, arguments: Sequence[Any], floats: Sequence[Argument]
    ) -> tuple[list[Any], list[Operand]]:
        """Of the tensors, only those that line up with the result are kept."""
        kept = [None if isinstance(value, (torch.Tensor, list, tuple)) else value for value in arguments]
        unplaced, operands = list(floats), []
        for place, tensor in enumerate(arguments if kind.pointwise else arguments[: kind.name in ALIGNED]):
            if unplaced and unplaced[0].tensor is tensor:
                _, values, origin = unplaced.pop(0)
                kept[place] = self._origins.keep(values, origin, overwritten=kind.in_place and tensor is arguments[0])
                operands.append(Operand(origin, place, layout_of(values)))
            elif isinstance(tensor, torch.Tensor) and (values := elements_of(tensor)) is not None:
                kept[place] = self._backlog.keep(values)
        return kept, operands + [Operand(argument.origin) for argument in unplaced]

    def _keep_result(self, call: Call, values: torch.Tensor, samples: tuple[torch.Tensor, ...]) -> Result:
        origin = Origin(samples=samples)
        if call.kind.name in MOVES and call.operands:
            origin.weight = call.operands[0].origin.weight
        self.multiplies_narrowly |= call.kind.name in PRODUCTS and values.itemsize <= 2
        rest = None
        if call.kind.in_place and values.numel() * values.itemsize < values.untyped_storage().nbytes():
            rest = self._origins.set_part(values, origin)
        else:
            self._origins.set(values, origin)
        return Result(self._origins.keep(values, origin), layout_of(values), origin, rest)

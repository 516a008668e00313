"""Lets the host judge what a GPU computes, without waiting for it at each operation.

A task is a generator. It yields scalars that are still on their device, and is sent their values. All tasks advance in
rounds, in the order in which they were added, and a round reads their scalars together. So in any round a task can rely
on what earlier tasks did in that round. On a CPU there is nothing to wait for, and each task is finished at once.
"""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Generator, Sequence
from typing import Any, TypeVar

import torch

from .calls import unobserved

Result = TypeVar("Result")
Rounds = Generator[Sequence[torch.Tensor], Sequence[Any], Result]
Task = Rounds[None]

# The most bytes of copies to hold. Computing this much takes a GPU far longer than it takes to start it again.
ROOM = 1 << 30


def is_remote(tensor: torch.Tensor) -> bool:
    return not tensor.is_cpu


def _read(scalars: Sequence[torch.Tensor]) -> list[Any]:
    """Counts travel apart from floats, since fp32 cannot hold them all and MPS has no fp64."""
    numbers: list[Any] = [None] * len(scalars)
    transfers = collections.defaultdict(list)
    for place, scalar in enumerate(scalars):
        if is_remote(scalar):
            transfers[scalar.device, scalar.is_floating_point()].append(place)
        else:
            numbers[place] = scalar.item()
    for places in transfers.values():
        for place, number in zip(places, torch.stack([scalars[place] for place in places]).tolist()):
            numbers[place] = number
    return numbers


def _run_alone(task: Task) -> None:
    try:
        request = next(task)
        while True:
            request = task.send(request and [scalar.item() for scalar in request])
    except StopIteration:
        pass


class Backlog:
    def __init__(self, defers: bool = True) -> None:
        self.was_cut_short = False
        """An error or an interrupt lost tasks of operations that had already run."""
        self._room = ROOM if defers else 0
        self._held = 0
        self._stream: Any = None
        self._waiting: list[tuple[Task, Sequence[torch.Tensor]]] = []
        self._is_finishing = False
        self._lock = threading.RLock()  # the backward pass has threads of its own

    def keep(self, values: torch.Tensor, overwritten: bool = False) -> torch.Tensor:
        """The values as they are now, for the tasks that are added next.

        A task that waits gets a copy, since a user's kernel may change the tensor unseen, and FSDP may free it.
        """
        if self._held or is_remote(values):
            with self._lock:
                self._change_stream(values)
                self._held += values.numel() * values.itemsize
        return values.clone() if overwritten or self._can_wait() else values

    def add(self, *tasks: Task) -> None:
        with self._lock:
            if not self._held:
                for task in tasks:
                    _run_alone(task)
                return
            self._waiting.extend((task, next(task)) for task in tasks)
            if not self._can_wait():
                self.finish()

    def finish(self) -> None:
        with self._lock:
            if self._is_finishing:
                return
            deferred = len(self._waiting) > 1
            on_stream = torch.cuda.stream(self._stream) if self._stream else contextlib.nullcontext()
            self._is_finishing = True
            try:
                with unobserved(), torch._C._DisableAutocast(), on_stream:
                    while self._waiting:
                        self._run_round()
            except BaseException:
                self.was_cut_short |= deferred
                raise
            finally:
                self._waiting, self._held, self._is_finishing = [], 0, False

    def _can_wait(self) -> bool:
        return 0 < self._held <= self._room

    def _change_stream(self, values: torch.Tensor) -> None:
        """CUDA orders only the work of one stream, so copies are read in the stream that made them."""
        stream = torch.cuda.current_stream(values.device) if values.is_cuda else None
        if stream and (not self._stream or stream != self._stream):  # a stream never differs from None
            self.finish()
            self._stream = stream

    def _run_round(self) -> None:
        waiting, self._waiting = self._waiting, []
        numbers = iter(_read([scalar for _, scalars in waiting for scalar in scalars]))
        for task, scalars in waiting:
            try:
                request = task.send([next(numbers) for _ in scalars])
            except StopIteration:
                continue
            self._waiting.append((task, request))

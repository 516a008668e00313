"""A Python callable as a real kernel: the program asks for its results block by block, over a socket."""

from __future__ import annotations

import contextlib
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _program
from ._errors import InputError
from ._frameworks import DERIVATIVES, TYPE_NAMES, Derivative, Floats, Framework

Result = TypeVar("Result")


class Request(NamedTuple):
    order: str
    input_format: str
    result_format: str
    inputs: Sequence[Floats]


def rounded_to_odd(y: Floats) -> Floats:
    """Doubles as float32, such that rounding those to a narrower format is as if the doubles had been."""
    nearest = y.astype(np.float32)
    inexact_and_even = (nearest != y) & (nearest.view(np.uint32) & 1 == 0)
    return np.where(
        inexact_and_even, np.nextafter(nearest, np.where(y > nearest, np.inf, -np.inf).astype("f")), nearest
    )


def _requests(channel: socket.socket) -> Iterator[Request]:
    """Each is the line ORDER INPUT_FORMAT FORMAT COUNT ARITY, and then COUNT tuples of ARITY float32 inputs."""
    with channel.makefile("rb") as stream, contextlib.suppress(ConnectionError):
        for line in stream:
            order, input_format, result_format, count, arity = line.decode().split()
            block = np.empty((int(count), int(arity)), np.float32)
            if stream.readinto(block.data) == block.nbytes:
                yield Request(order, input_format, result_format, list(np.ascontiguousarray(block.T)))


class Kernel:
    def __init__(self, framework: Framework, incoming: float, is_derivative: bool = False) -> None:
        """With `is_derivative`, the callable computes the wanted order itself, for an incoming gradient of 1."""
        self.framework = framework
        self._incoming = incoming
        self._is_derivative = is_derivative
        self._widened: set[str] = set()
        function: Any = getattr(framework.function, "func", framework.function)  # through functools.partial
        name = getattr(function, "__name__", type(function).__name__).replace("<lambda>", "a lambda")
        self.name = f"{name} ({framework.title})"

    @property
    def was_widened(self) -> bool:
        return bool(self._widened)

    def derivative(self, order: str) -> Derivative:
        return Derivative(() if self._is_derivative else DERIVATIVES[order], self._incoming)

    def in_type_of(self, input_format: str, action: Callable[[Any], Result]) -> Result:
        """Acts with the format's own type if that can be done, and else with float32, which holds the same values."""
        name = TYPE_NAMES.get(input_format.split(":")[0], "")
        dtype = self.framework.dtype(name) if name else None
        if input_format not in self._widened:
            reason = "there is no such type"
            try:
                if dtype is not None:
                    return action(dtype)
            except (RuntimeError, TypeError, ValueError) as error:
                if isinstance(error, InputError) or not name.startswith("float8"):  # FP8 has hardly any kernels
                    raise
                reason = str(error).partition("\n")[0]
            self._widened.add(input_format)
            print(f"actprec: note: {self.name} gets the values of {input_format} as float32: {reason}", file=sys.stderr)
        return action(self.framework.dtype("float32"))

    def results(self, request: Request) -> Floats:
        derivative = self.derivative(request.order)
        y = self.in_type_of(request.input_format, lambda dtype: self.framework.run(request.inputs, dtype, derivative))
        is_narrow = not request.result_format.startswith(("fp32", "ieee_e8m22", "ieee_e8m23"))
        with np.errstate(all="ignore"):
            return rounded_to_odd(y) if y.dtype == np.float64 and is_narrow else y.astype(np.float32, copy=False)

    def serve(self, words: Sequence[str]) -> _program.Output:
        """Runs the program, which takes its results from here. If it hangs up early, its exit status tells why."""
        ours, theirs = socket.socketpair()

        def answer() -> None:
            theirs.close()
            for request in _requests(ours):
                y = np.ascontiguousarray(self.results(request))
                with contextlib.suppress(ConnectionError):
                    ours.sendall(y.data)

        with ours, theirs:
            for end in ours, theirs:
                end.setblocking(True)  # whatever socket.setdefaulttimeout said
            return _program.run([*words, f"--caller={theirs.fileno()}:{self.name}"], [theirs.fileno()], answer)

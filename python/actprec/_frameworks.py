"""PyTorch, NumPy and JAX behind one interface: each runs a callable, or its real derivative, on a block of inputs."""

from __future__ import annotations

import abc
import contextlib
import copy
import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._errors import InputError

Function = Callable[..., Any]
Floats = NDArray[np.floating[Any]]

# The program's names for formats, and the libraries'.
TYPE_NAMES = {
    "fp32": "float32",
    "fp16": "float16",
    "bf16": "bfloat16",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2fnuz": "float8_e5m2fnuz",
}
# The inputs that each order differentiates by, in turn.
DERIVATIVES = {"value": (), "grad": (0,), "grad2": (0, 0), "grad_up": (1,)}


def order_named(name: str) -> str:
    order = name.strip().lower().replace("-", "_")
    if order not in DERIVATIVES:
        raise InputError(f"order='{name}': a callable is measured in one order at a time: {', '.join(DERIVATIVES)}")
    return order


class Derivative(NamedTuple):
    by: Sequence[int]
    incoming: float


class Framework(abc.ABC):
    title: str

    def __init__(self, function: Function, device: object) -> None:
        self.function = function
        self.device: Any = device

    @abc.abstractmethod
    def dtype(self, name: str) -> Any:
        """The library's type of that name, or None."""

    @abc.abstractmethod
    def run(self, inputs: Sequence[Floats], dtype: Any, derivative: Derivative) -> Floats:
        """The results, widened to float32 or float64."""


def _check_result(y: Any, x: Any, is_array: bool) -> None:
    if not is_array:
        raise InputError(f"the callable returned a {type(y).__name__}; it must return one array like its input")
    if y.shape != x.shape:
        raise InputError(
            f"the callable returned the shape {tuple(y.shape)} for {tuple(x.shape)}; it must work element by element"
        )
    if _arrays.type_name(y).startswith(("complex", "object", "str")):
        raise InputError(f"the callable returned elements of {_arrays.type_name(y)}, which are not real numbers")


def _widened(y: Any) -> Floats:
    return np.asarray(y).astype(np.float64 if y.dtype.itemsize > 4 else np.float32)


def _load(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"framework='{module}' cannot be imported ({error}); install it, or choose another") from error


class Torch(Framework):
    def __init__(self, function: Function, device: object) -> None:
        self.torch = _load("torch")
        if device is None and _arrays.is_torch(function, "Module"):
            device = next((parameter.device for parameter in function.parameters()), None)  # type: ignore[attr-defined]
        try:
            device = self.torch.zeros(1, device="cpu" if device is None else device).device
        except (AssertionError, RuntimeError, TypeError, ImportError) as error:
            # Without CUDA PyTorch raises AssertionError, which would read as a failed gate.
            raise InputError(f"device={device!r} cannot be used: {error}") from error
        super().__init__(function, device)
        self.title = f"PyTorch on {self.device.type}"
        self._converted: dict[Any, Function] = {}

    def dtype(self, name: str) -> Any:
        return getattr(self.torch, name, None)

    def function_for(self, dtype: Any) -> Function:
        """A module is converted as `model.half()` would convert it, in a copy."""
        if not _arrays.is_torch(self.function, "Module"):
            return self.function
        if dtype not in self._converted:
            module: Any = copy.deepcopy(self.function)
            self._converted[dtype] = module.to(self.device, dtype)
        return self._converted[dtype]

    def call(self, inputs: Sequence[Any]) -> Any:
        """The callable gets copies, which it may change in place."""
        y = self.function_for(inputs[0].dtype)(*(x.clone() for x in inputs))
        _check_result(y, inputs[0], _arrays.is_torch(y))
        return y

    def differentiate(self, y: Any, inputs: Sequence[Any], derivative: Derivative) -> Any:
        if derivative.by and not y.requires_grad:
            raise InputError("the callable's result has no gradient: autograd does not connect it with the input")
        for step, index in enumerate(derivative.by, 1):
            if not y.requires_grad:  # a constant gradient
                return self.torch.zeros_like(y)
            last = step == len(derivative.by)
            incoming = self.torch.full_like(y, derivative.incoming if last else 1)
            (y,) = self.torch.autograd.grad(y, inputs[index], incoming, create_graph=not last, materialize_grads=True)
        return y

    def autograd(self, wanted: bool) -> contextlib.ExitStack:
        """The caller may be under no_grad or inference_mode."""
        modes = contextlib.ExitStack()
        modes.enter_context(self.torch.inference_mode(False))
        modes.enter_context(self.torch.set_grad_enabled(wanted))
        return modes

    def run(self, inputs: Sequence[Floats], dtype: Any, derivative: Derivative) -> Floats:
        wanted = bool(derivative.by)
        with self.autograd(wanted):
            tensors = [self.torch.from_numpy(x).to(dtype).to(self.device).requires_grad_(wanted) for x in inputs]
            y = self.differentiate(self.call(tensors), tensors, derivative).detach().cpu()
        return np.asarray((y.double() if y.itemsize > 4 else y.float()).numpy())


class NumPy(Framework):
    title = "NumPy"

    def __init__(self, function: Function, device: object) -> None:
        if device not in (None, "cpu"):
            raise InputError(f"device={device!r}: NumPy runs only on the CPU")
        super().__init__(function, device)

    def dtype(self, name: str) -> Any:
        with contextlib.suppress(ImportError):
            return getattr(np, name, None) or getattr(importlib.import_module("ml_dtypes"), name, None)
        return None

    def run(self, inputs: Sequence[Floats], dtype: Any, derivative: Derivative) -> Floats:
        if derivative.by:
            raise InputError("NumPy has no autograd; give the derivative's own callable as grad_impl=")
        with np.errstate(all="ignore"):  # overflow is what the sweep is looking for
            y = self.function(*(x.astype(dtype) for x in inputs))
            _check_result(y, inputs[0], isinstance(y, np.ndarray))
            return _widened(y)


class Jax(Framework):
    def __init__(self, function: Function, device: object) -> None:
        self.jax = _load("jax")
        try:
            device = self.jax.devices(device)[0] if device is None or isinstance(device, str) else device
        except RuntimeError as error:
            raise InputError(f"device={device!r} cannot be used: {error}") from error
        super().__init__(function, device)
        self.title = f"JAX on {self.device.platform}"

    def dtype(self, name: str) -> Any:
        return getattr(self.jax.numpy, name, None)

    def _call(self, *inputs: Any) -> Any:
        y = self.function(*inputs)
        _check_result(y, inputs[0], hasattr(y, "dtype"))
        return y

    def _derived(self, function: Function, index: int, incoming: float) -> Function:
        def derivative(*inputs: Any) -> Any:
            y, backward = self.jax.vjp(function, *inputs)
            return backward(self.jax.numpy.full_like(y, incoming))[index]

        return derivative

    def run(self, inputs: Sequence[Floats], dtype: Any, derivative: Derivative) -> Floats:
        function: Function = self._call
        for step, index in enumerate(derivative.by, 1):
            function = self._derived(function, index, derivative.incoming if step == len(derivative.by) else 1)
        with np.errstate(all="ignore"):
            return _widened(function(*(self.jax.device_put(x.astype(dtype), self.device) for x in inputs)))


FRAMEWORKS: dict[str, type[Framework]] = {"torch": Torch, "numpy": NumPy, "jax": Jax}


def choose(function: Function, name: str | None, device: object) -> Framework:
    """Unnamed, it is the library that the callable belongs to, or else PyTorch or JAX, if one is imported."""
    if name is None:
        home = "numpy" if isinstance(function, np.ufunc) else (getattr(function, "__module__", "") or "").split(".")[0]
        imported = [library for library in ("torch", "jax") if sys.modules.get(library)]
        name = home if home in FRAMEWORKS else next(iter(imported), "numpy")
    if str(name).lower() not in FRAMEWORKS:
        raise InputError(f"framework={name!r} is not known; choose torch, numpy or jax")
    return FRAMEWORKS[name.lower()](function, device)

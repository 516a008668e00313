"""The program's commands as functions."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from . import _arrays, _frameworks
from ._call import Call, spell
from ._errors import InputError
from ._frameworks import Function
from ._kernel import Kernel
from ._report import Report


def _take_kernel(options: dict[str, Any]) -> Kernel | None:
    """Removes the keywords that are about a callable, if there is one."""
    framework, device = options.pop("framework", None), options.pop("device", None)
    if not callable(options["impl"]) and not callable(options.get("grad_impl")):
        if framework is not None or device is not None:
            raise InputError("framework= and device= are for a callable, and impl= is not one")
        return None
    options["order"] = _frameworks.order_named(spell(options.get("order") or "value", "order"))
    is_derivative = callable(options.get("grad_impl"))
    if is_derivative and (options["order"] == "value" or options.get("incoming") is not None):
        raise InputError("a callable for grad_impl= computes one derivative: give order='grad', and no incoming=")
    function = options.pop("impl")
    if is_derivative:
        function = options.pop("grad_impl")
    if isinstance(function, type):
        raise InputError(f"{function.__name__} is a class; give an instance, or for an autograd.Function its apply")
    try:
        incoming = float(1 if options.get("incoming") is None else options["incoming"])
    except (TypeError, ValueError):
        raise InputError(f"incoming={options['incoming']!r} is not a number") from None
    return Kernel(_frameworks.choose(function, framework, device), incoming, is_derivative)


def _traceable(kernel: Kernel) -> _frameworks.Torch:
    if not isinstance(kernel.framework, _frameworks.Torch):
        raise InputError(f"only PyTorch code can be traced into a formula, not {kernel.name}; give its formula as text")
    return kernel.framework


def sweep(fn: object = None, fmt: object = None, impl: str | Function | None = None, **options: Any) -> Report:
    """Compares `impl` with the correctly rounded `fn` on every input of the format `fmt`.

    `impl` is a variant's name, a formula, a callable or a `torch.nn.Module`. A callable is run on blocks of inputs,
    with autograd for `order="grad"`. `framework=` is "torch", "numpy" or "jax", and `device=` says where it runs.
    """
    options = {"fn": fn, "fmt": fmt, "impl": impl, **options}
    kernel = _take_kernel(options)
    with Call("sweep") as call:
        return call.report(options, kernel=kernel)


def assert_precise(
    impl: str | Function | None,
    fn: object = None,
    fmt: object = None,
    max_ulp: float | None = None,
    baseline: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Report:
    """A `sweep` with a gate, for tests: raises AssertionError with the gate's message, or returns the report."""
    __tracebackhide__ = True  # pytest then points at the caller
    report = sweep(fn, fmt, impl, max_ulp=max_ulp, baseline=baseline, **options)
    if not report.passed:
        raise AssertionError(report.gate_message)
    if report.gate_message is None and not options.get("update"):
        raise InputError("assert_precise has nothing to assert; give max_ulp=, baseline= or fail_on=")
    return report


def explain(
    fn: object = None, fmt: object = None, at: object = None, impl: str | Function | None = None, **options: Any
) -> Report:
    """Follows the input `at` through each step of `impl`, and names the step that lost the result.

    A PyTorch callable or module is traced into a typed formula, and so is its backward pass for `order="grad"`.
    """
    options = {"fn": fn, "fmt": fmt, "at": at, "impl": impl, **options}
    kernel = _take_kernel(options)
    if kernel is None:
        with Call("explain") as call:
            return call.report(options)
    framework = _traceable(kernel)
    from . import _explain

    return _explain.traced(kernel, framework, options)


def fix(fn: object = None, fmt: object = None, impl: str | Function | None = None, **options: Any) -> Report:
    """Finds short formulas for the value and the gradient that are within `max_ulp` on every input of `fmt`.

    Each row has its `formula`. With `emit="torch"`, or "c", "cuda" or "triton", `report.code` has them as code.
    A PyTorch callable or module is traced, and is its own definition unless `fn` or `def_` gives one.
    """
    order = spell(options.pop("order", None) or "value,grad", "order")
    wants_gradient = order.lower() != "value"
    options = {"fn": fn, "fmt": fmt, "impl": impl, **options, "order": "grad" if wants_gradient else "value"}
    kernel = _take_kernel(options)
    if kernel is not None:
        framework = _traceable(kernel)
        from . import _explain

        options |= _explain.formulas_of(kernel, framework, options, options["order"], "x")
    with Call("fix") as call:
        return call.report(options | {"order": order})


def tensor(x: object, fn: object = None, fmt: object = None, **options: Any) -> Report:
    """Stores `x`, or its activations under `fn`, in a format, with each scaling recipe.

    `x` is an array, a tensor, a dict of them or a path. A list of those is a series of training steps.
    """

    def is_step(item: object) -> bool:
        return isinstance(item, (str, os.PathLike, Mapping)) or _arrays.holds_arrays(item)

    steps = {"array": x}
    if isinstance(x, (list, tuple)) and any(map(is_step, x)):
        steps = {f"step{number}": step for number, step in enumerate(x)}
    with Call("tensor") as call:
        files = [call.file_of(step, name, bool(options.get("stored"))) for name, step in steps.items()]
        return call.report({"fn": fn, "fmt": fmt, **options}, files)


def model(path_or_module: object, fmt: object = None, **options: Any) -> Report:
    """Bounds every value that a transformer can store on any input, from the weights alone.

    It takes a checkpoint's path, a name in Hugging Face's cache, or a model of the `transformers` library. With
    `fix=DIR`, it writes the same network there, scaled so that it fits the format, and reports on that.
    """
    with Call("model") as call:
        if isinstance(path_or_module, (str, os.PathLike)):
            path = os.fsdecode(path_or_module)
        elif hasattr(path_or_module, "save_pretrained"):
            path = str(call.folder / type(path_or_module).__name__)
            path_or_module.save_pretrained(path)
        else:
            raise InputError(
                f"a {type(path_or_module).__name__} is not a checkpoint or a model of the transformers library; "
                "actprec.watch and actprec.trial take any module"
            )
        return call.report({"fmt": fmt, **options}, [path])

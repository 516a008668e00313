"""`explain` for PyTorch code: it is traced into a formula, and the formula's result is checked against the code's."""

from __future__ import annotations

import json
import sys
from typing import Any

import numpy as np
import torch

from . import _formula, _program
from ._call import Call, spell
from ._errors import InputError
from ._frameworks import Torch
from ._kernel import Kernel, Request
from ._report import Report
from ._trace import Tracer

# Enough elements to take a kernel's vector path, as real tensors do.
ELEMENTS = 64


def _input_format(options: dict[str, Any]) -> str:
    """The program's own name for it."""
    given = options.get("in_") or options["fmt"]
    if given is None:
        raise InputError("name one format, as in fmt='fp16'")
    rows = json.loads(_program.run(["list", "--json", f"--fmt={spell(given, 'fmt')}"]).results)["results"]
    return str(rows[0]["name"])


def _formulas(kernel: Kernel, framework: Torch, dtype: torch.dtype, order: str, names: str) -> dict[str, str]:
    # The program differentiates the first gradient itself for grad2.
    derivative = kernel.derivative(order)._replace(by=kernel.derivative(order).by[:1])
    with framework.autograd(bool(derivative.by)):
        # The elements differ, so that what is computed from them unseen is not taken for a constant.
        inputs = [torch.linspace(-4, 4, ELEMENTS).to(framework.device, dtype) for _ in names]
        framework.function_for(dtype)
        with Tracer(dict(zip(names, (x.requires_grad_(bool(derivative.by)) for x in inputs)))) as tracer:
            y = framework.call(inputs)
            value = _formula.text(tracer.node(y))
            if order == "value":
                return {"impl": value}
            gradient = _formula.text(tracer.node(framework.differentiate(y, inputs, derivative)))
    return {"impl": value, "grad_impl": gradient} if derivative.by else {"grad_impl": gradient}


def _note_difference(kernel: Kernel, row: dict[str, Any], names: str) -> None:
    """PyTorch's functions are not all correctly rounded, as the formula's are."""
    inputs = [np.full(ELEMENTS, float(row[name]), np.float32) for name in names]
    real, traced = float(kernel.results(Request(row["order"], row["input"], row["format"], inputs))[0]), row["computed"]
    if row["format"] == row["input"] and not kernel.was_widened and not np.array_equal(real, float(traced), True):
        print(
            f"actprec: note: {kernel.name} really gives {real!r} here, and its traced steps, each correctly rounded, "
            f"give {traced}",
            file=sys.stderr,
        )


def formulas_of(kernel: Kernel, framework: Torch, options: dict[str, Any], order: str, names: str) -> dict[str, str]:
    """The code as the options `impl` and `grad_impl` would spell it."""
    return kernel.in_type_of(_input_format(options), lambda dtype: _formulas(kernel, framework, dtype, order, names))


def traced(kernel: Kernel, framework: Torch, options: dict[str, Any]) -> Report:
    if options["at"] is None:
        raise InputError("explain needs an input, as in at=-5")
    names = "xuv"[: spell(options["at"], "at").count(",") + 1]
    formulas = formulas_of(kernel, framework, options, options["order"], names)
    with Call("explain") as call:
        # Every step has its own type. This arithmetic only leaves the input as it is.
        report = call.report({**options, **formulas, "compute": options.get("compute") or "fp32"})
    _note_difference(kernel, report.rows[0], names)
    return report

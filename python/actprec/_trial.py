"""Running a PyTorch model in a narrow format. This file needs no PyTorch; the work is done in _live."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _arrays
from ._errors import InputError
from ._report import Report

if TYPE_CHECKING:
    import torch


def trial(
    model: torch.nn.Module,
    fmt: object,
    inputs: object,
    autocast: bool = False,
    scaling: str | None = None,
    metric: Callable[[Any, Any], Any] | None = None,
    max_error: float = 0.01,
    fix: bool = False,
) -> Report:
    """Runs a copy of the model in the format, beside one in fp32, and says what fails first and how far off it is.

    `inputs` is a tensor, a tuple of arguments, a dict of keywords, or a list of those. With `fix=True`, the report's
    `module` is a converted copy that works, and `kept` names the modules that it keeps in fp32.
    """
    _arrays.require_module(model, "trial")
    if not isinstance(max_error, numbers.Real) or not 0 <= max_error < math.inf:
        raise InputError(f"max_error={max_error!r} is not a finite number of 0 or more")
    if metric is not None and not callable(metric):
        raise InputError(f"metric={metric!r} is not a function of the output and the reference")
    from ._live.conversions import Eight, Plan, conversion_for
    from ._live.quantise import is_linear
    from ._live.runs import Bench, batches_of
    from ._live.search import Search
    from ._live.tensors import floats_in
    from ._live.trial_report import TrialReport

    batches = batches_of(inputs)
    device = next((tensor.device.type for tensor in floats_in([list(model.parameters()), batches])), "cpu")
    conversion = conversion_for(fmt, device if autocast else None, scaling)
    if isinstance(conversion, Eight) and not any(map(is_linear, model.modules())):
        raise InputError(f"a trial in {conversion.name} casts linear layers, and this model has none")
    bench = Bench(model, conversion, batches, metric)
    search = Search(bench, max_error)
    report = TrialReport(bench, search, max_error, len(batches))
    plain = bench.run(Plan(), to_the_end=True)
    if fix:
        return report.of_fix(plain, search.fix())
    return report.of_plain(plain, [] if plain.fault or search.passes(plain) else search.costliest(plain))

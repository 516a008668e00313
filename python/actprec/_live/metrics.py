"""How far a model's outputs are from those of the same model in fp32."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from .._errors import InputError
from .marks import WIDE_MASK
from .tensors import floats_in

Metric = Callable[[Any, Any], Any]
POSITIONS_AT_ONCE = 64


class Distance(NamedTuple):
    metric: str
    error: float
    """Infinite if an output is not finite."""
    agreement: float | None = None


def _logits(output: object) -> torch.Tensor | None:
    """A single logit, as a reward model has, is no distribution: its divergence would always be 0."""
    logits = output.get("logits") if isinstance(output, Mapping) else getattr(output, "logits", None)
    return logits if isinstance(logits, torch.Tensor) and logits.dim() and logits.shape[-1] > 1 else None


def metric_name(references: Sequence[object], metric: Metric | None) -> str:
    if metric:
        return str(getattr(metric, "__name__", "metric"))
    if not all(floats_in(reference) or _logits(reference) is not None for reference in references):
        raise InputError("the model returns no floating-point tensor to compare; give metric=")
    return "kl" if all(_logits(reference) is not None for reference in references) else "relative"


def _is_finite(output: object, reference: object) -> bool:
    """Apart from what fp32 masks too, such as the logits of forbidden tokens."""
    for own, wide in zip(floats_in([_logits(output), output]), floats_in([_logits(reference), reference])):
        masked = (wide.abs() >= WIDE_MASK) & ~own.isnan() if own.shape == wide.shape else False
        if not (own.isfinite() | masked).all():
            return False
    return True


def _divergence(outputs: Sequence[Any], references: Sequence[Any]) -> tuple[float, float]:
    total, agreeing, positions = 0.0, 0, 0
    for output, reference in zip(map(_logits, outputs), map(_logits, references)):
        assert output is not None and reference is not None
        blocks = (logits.reshape(-1, logits.shape[-1]).split(POSITIONS_AT_ONCE) for logits in (output, reference))
        for own, wide in zip(*blocks):
            log_q, log_p = (logits.cpu().double().log_softmax(-1) for logits in (own, wide))
            total += torch.where(log_p.exp() > 0, log_p.exp() * (log_p - log_q), 0).sum().item()
            agreeing += int(((own.argmax(-1) == wide.argmax(-1)) & ~own.isnan().any(-1)).sum())
            positions += len(own)
    return max(total / positions, 0.0), agreeing / positions


def _relative(outputs: Sequence[Any], references: Sequence[Any]) -> float:
    errors = squares = 0.0
    for output, reference in zip(outputs, references):
        own, wide = (floats_in(value)[0].cpu().double() for value in (output, reference))
        if own.shape != wide.shape:
            return math.inf
        counted = wide.abs() < WIDE_MASK
        errors += (own - wide)[counted].square().sum().item()
        squares += wide[counted].square().sum().item()
    return math.sqrt(errors / squares) if squares else math.inf if errors else 0.0


def distance(outputs: Sequence[Any], references: Sequence[Any], metric: Metric | None) -> Distance:
    name, agreement = metric_name(references, metric), None
    if all(_logits(reference) is not None for reference in references):
        error, agreement = _divergence(outputs, references)
    if metric:
        error = sum(float(metric(*pair)) for pair in zip(outputs, references)) / len(outputs)
    elif agreement is None:
        error = _relative(outputs, references)
    finite = all(map(_is_finite, outputs, references)) and not math.isnan(error)
    return Distance(name, error if finite else math.inf, agreement)

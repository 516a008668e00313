"""A trial in words."""

from __future__ import annotations

import collections
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import torch

from .._report import Report
from .conversions import Eight
from .quantise import is_linear
from .runs import Bench, Outcome
from .search import Search, Trialled, kind_of

SCREEN_WIDTH, LABEL_WIDTH = 110, 12
KINDS_NAMED, COSTS_NAMED, NAMES_SPELT = 4, 3, 2
METRIC_WORDS = {"kl": "the logits' mean KL divergence from fp32's", "relative": "the output's relative error"}


def _names(names: Iterable[str]) -> str:
    kinds = collections.defaultdict(list)
    for name in sorted(names):
        kinds[kind_of(name)].append(name or "the whole model")
    words = [", ".join(own) if len(own) <= NAMES_SPELT else f"{len(own)} of {kind}" for kind, own in kinds.items()]
    more = f" and {len(words) - KINDS_NAMED} more kinds" if len(words) > KINDS_NAMED else ""
    return ", ".join(words[:KINDS_NAMED]) + more


def _share(share: float) -> str:
    return f"{100 * share:.3g}%" if share >= 1e-4 else "under 0.01%"


class TrialReport:
    def __init__(self, bench: Bench, search: Search, max_error: float, batches: int) -> None:
        self._bench, self._search, self._max_error, self._batches = bench, search, max_error, batches
        self._findings: list[dict[str, Any]] = []
        conversion = bench.conversion
        self._format = conversion.name + (" under autocast" if conversion.autocast else "")
        self._format += f" with {conversion.scaling.replace('none', 'no')} scaling" if conversion.scaling else ""

    def _say(self, kind: str, text: str) -> None:
        self._findings.append({"kind": kind, "text": text, "rows": [0]})

    def _accuracy(self, outcome: Outcome) -> str:
        metric, error, agreement = outcome.distance
        if error == math.inf:
            return "the output is not finite"
        words = f"{METRIC_WORDS.get(metric, f'the metric {metric}')} is {error:.3g}"
        words += f" against a limit of {self._max_error:g}"
        return words + (
            "" if agreement is None else f", and the top choice is the same at {agreement:.1%} of positions"
        )

    def _say_plain(self, outcome: Outcome, opening: str) -> None:
        fault = outcome.fault
        if fault and fault.exception:
            self._say("exception", f"{opening} {self._format} the model does not run: {fault.name}: {fault.exception}.")
        elif fault:
            harm = "saturates" if fault.saturates else "is the first to make an infinity or NaN"
            self._say("overflow", f"{opening} {self._format}, {fault.name} {harm}; {self._accuracy(outcome)}.")
        else:
            kind = "accurate" if self._search.passes(outcome) else "inaccurate"
            overflow = "" if outcome.distance.error == math.inf else " nothing overflows, and"
            self._say(kind, f"{opening} {self._format}{overflow} {self._accuracy(outcome)}.")

    def _say_costs(self, costs: Sequence[Trialled]) -> None:
        gains = [
            f"{_names(names)} ({_share(self._search.share(outcome.plan.kept))} of the weights) brings it to "
            f"{outcome.distance.error:.2g}"
            for names, outcome in costs[:COSTS_NAMED]
        ]
        self._say("costliest", f"These cost the most accuracy for their size. Keeping in fp32 {'; '.join(gains)}.")

    def _say_scope(self, outcome: Outcome) -> None:
        where, largest = max(outcome.largest.items(), key=lambda item: item[1], default=("", 0))
        if self._bench.conversion.name == "fp16" and largest > torch.finfo(torch.float16).max / 2 and not outcome.fault:
            self._say("slim_headroom", f"{where} reaches {largest:,.0f}, which is near the end of fp16.")
        if isinstance(self._bench.conversion, Eight):
            uncast = [
                name
                for name, module in self._bench.master.named_modules()
                if not is_linear(module) and not isinstance(module, torch.nn.Embedding)
                if any(weight.dim() > 1 for weight in module.parameters(recurse=False))
            ]
            others = f", and {_names(uncast)} not, though they have weights" if uncast else ""
            self._say("scope", f"Only the inputs and weights of linear layers were cast{others}.")
        inputs = "the one input" if self._batches == 1 else f"the {self._batches} inputs"
        self._say("scope", f"That covers the forward pass, in eval mode, on {inputs} given; others can do worse.")

    def of_plain(self, outcome: Outcome, costs: Sequence[Trialled]) -> Report:
        passed = self._search.passes(outcome)
        self._say_plain(outcome, "Passed: in" if passed else "Failed: in")
        if costs:
            self._say_costs(costs)
        self._say_scope(outcome)
        advice = "Call trial again with fix=True, for a model that works and the lines that make one."
        return self._report(outcome, "" if passed else self._paragraph("What to do", advice))

    def of_fix(self, plain: Outcome, fixed: Outcome) -> Report:
        kept, passed = fixed.plan.kept, self._search.passes(fixed)
        if fixed is plain:
            self._say_plain(fixed, "Passed with no module in fp32: in" if passed else "Not fixed: in")
        else:
            share = self._search.share(kept)
            verdict = "Not fixed" if not passed else "Fixed only by giving up the format" if share == 1 else "Fixed"
            change = f"{_names(kept)} in fp32 ({_share(share)} of the weights)" if kept else "casts between modules"
            self._say("fix", f"{verdict}: with {change}, {self._accuracy(fixed)}.")
            self._say_plain(plain, "Before, in")
        self._say_scope(fixed)
        advice = "Use report.module. These lines, which need only PyTorch, convert an fp32 model in the same way:"
        lines = f"{self._paragraph('What to do', advice)}\n\n{self._bench.conversion.lines(fixed.plan)}"
        report = self._report(fixed, lines if passed else "")
        report.kept, report.module = sorted(kept), self._bench.converted(fixed.plan)
        return report

    @staticmethod
    def _paragraph(label: str, text: str) -> str:
        indents = {"initial_indent": label.ljust(LABEL_WIDTH), "subsequent_indent": " " * LABEL_WIDTH}
        return textwrap.TextWrapper(SCREEN_WIDTH, break_long_words=False, **indents).fill(text)  # type: ignore[arg-type]

    def _report(self, outcome: Outcome, ending: str) -> Report:
        fault, passed, conversion = outcome.fault, self._search.passes(outcome), self._bench.conversion
        row = {
            "format": conversion.name,
            "autocast": bool(conversion.autocast),
            "scaling": conversion.scaling,
            **outcome.distance._asdict(),
            "first_nonfinite": fault.name if fault and not fault.exception and not fault.saturates else None,
            "kept_share": self._search.share(outcome.plan.kept),
            "passed": passed,
        }
        summary = " ".join(finding["text"] for finding in self._findings)
        text = f"{self._paragraph('In short', summary)}\n\n{ending}"
        views = {"text": text, "gate": self._findings[0]["text"], "chart": None, "html": None}
        document = {"schema": 1, "results": [row], "summary": summary, "findings": self._findings, "views": views}
        return Report("trial", document, passed)

"""Finds modules to keep in fp32, with few weights: first where infinities arise, then where accuracy is lost."""

from __future__ import annotations

import collections
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from torch import nn

from .conversions import Eight, Plan, is_within
from .quantise import is_linear
from .runs import Bench, Fault, Outcome

# A model with no more modules than this has each tried by itself.
FEW_MODULES = 24
# A kind with less than this share of the weights is kept as a whole, since other inputs may overflow its other layers.
LIGHT = 0.01
# A kind has to bring the error down to this share of what it was, or the gain may be the luck of rounding.
WORTHWHILE = 0.85
RUNS_FOR_PRUNING = 40
# A headroom of 4 in fp16.
CLOSE_TO_OVERFLOW = 2.0**14


class Trialled(NamedTuple):
    """What keeping a group of modules did."""

    names: frozenset[str]
    outcome: Outcome


def kind_of(name: str) -> str:
    return re.sub(r"(?<![^.])\d+(?![^.])", "*", name)


class Search:
    def __init__(self, bench: Bench, max_error: float) -> None:
        self._bench, self._max_error = bench, max_error
        self._modules = dict(bench.master.named_modules())
        self._only_linear = isinstance(bench.conversion, Eight)
        self._total = max(self._weights([""]), 1)

    def passes(self, outcome: Outcome) -> bool:
        return not outcome.fault and outcome.distance.error <= self._max_error

    def _weights(self, names: Iterable[str]) -> int:
        return sum({id(p): p.numel() for name in names for p in self._modules[name].parameters()}.values())

    def share(self, names: Iterable[str]) -> float:
        return self._weights(names) / self._total

    def _kinds(self, names: Iterable[str]) -> list[frozenset[str]]:
        kinds = collections.defaultdict(set)
        for name in sorted(names):
            alone = len(self._bench.called) <= FEW_MODULES
            kinds[name if alone else kind_of(name), type(self._modules[name])].add(name)
        return [frozenset(kind) for kind in kinds.values()]

    def _candidates(self) -> list[frozenset[str]]:
        if self._only_linear:
            return self._kinds(name for name, module in self._modules.items() if is_linear(module))
        exact = (nn.Dropout, nn.Identity, nn.Flatten, nn.ReLU)
        return self._kinds(name for name in self._bench.called if not isinstance(self._modules[name], exact))

    def _keeping(self, plan: Plan, names: frozenset[str]) -> Plan:
        """Once anything is kept, the model casts its own arguments."""
        casts_arguments = plan == Plan() and not self._only_linear and not self._bench.conversion.autocast
        return (plan._replace(cast_in=frozenset([""])) if casts_arguments else plan).keeping(names)

    def _remedies(self, plan: Plan, fault: Fault) -> Iterator[Plan]:
        """The cheapest first. The last keeps ever larger parts of the model, so one of them always changes the plan."""
        module = fault.module
        if self._only_linear:
            linear = frozenset().union(*self._candidates())
            yield plan.keeping(plan.kept | ({module} if module in linear - plan.kept else linear))
            return
        if fault.exception:  # most likely, operands of two types
            yield self._keeping(plan, plan.kept)
            yield self._keeping(plan._replace(cast_in=plan.cast_in | {module}), plan.kept)
            yield plan._replace(cast_out=plan.cast_out | {name for name in plan.kept if is_within(name, module)})
        else:
            if plan == Plan() and fault.name.endswith(".operand"):  # an argument that does not fit
                yield self._keeping(plan, plan.kept)
            yield plan._replace(cast_in=plan.cast_in - {module}, cast_out=plan.cast_out - {module})
            # A result in fp32 widens the sum or the product that it goes into.
            if fault.latest:
                yield self._keeping(plan, plan.kept | self._with_light_kind(fault.latest))
        while module and (plan.holds(module) or module not in self._bench.called):
            module = module.rpartition(".")[0]
        yield self._keeping(plan, plan.kept | self._with_light_kind(module))

    def _with_light_kind(self, name: str) -> frozenset[str]:
        kind = next((kind for kind in self._kinds(self._bench.called) if name in kind), frozenset([name]))
        return kind if self.share(kind) < LIGHT else frozenset([name])

    def mend(self, plan: Plan) -> Outcome:
        """Follows the faults of a plan, one at a time, until it has none."""
        outcome, tried = self._bench.run(plan), {plan}
        while fault := outcome.fault:
            remedies = [remedy for remedy in dict.fromkeys(self._remedies(outcome.plan, fault)) if remedy not in tried]
            if not remedies:
                break
            for remedy in remedies:
                outcome = self._bench.run(remedy)
                if not outcome.fault or _got_further(outcome.fault, fault):
                    break
            tried.add(outcome.plan)
        return outcome

    def _with_margin(self, outcome: Outcome) -> Outcome:
        """Where one layer of a kind overflows, those that come close to it will do so on other inputs."""
        kinds = {kind_of(name) for name in outcome.plan.kept}
        close = {name for name, amax in outcome.largest.items() if amax > CLOSE_TO_OVERFLOW and kind_of(name) in kinds}
        return self.mend(self._keeping(outcome.plan, outcome.plan.kept | close)) if close else outcome

    def costliest(self, outcome: Outcome) -> list[Trialled]:
        """The kinds that are worth keeping, by how much of the error goes for each weight."""
        plan, error = outcome.plan, outcome.distance.error
        trials = [
            Trialled(kind, self.mend(self._keeping(plan, plan.kept | kind)))
            for kind in self._candidates()
            if not all(map(plan.holds, kind))
        ]

        def worth(trial: Trialled) -> float:
            # Going far below the limit is worth no further weights.
            remaining = max(trial.outcome.distance.error, self._max_error / 2, math.ulp(1))
            gain = math.log(min(error, 1 / math.ulp(1)) / remaining)
            return gain / (self.share(trial.outcome.plan.kept) - self.share(plan.kept) + LIGHT)

        helpful = [t for t in trials if not t.outcome.fault and t.outcome.distance.error < WORTHWHILE * error]
        passing = [t for t in trials if self.passes(t.outcome)]
        return sorted(helpful or passing, key=worth, reverse=True)

    def fix(self) -> Outcome:
        outcome = self._with_margin(self.mend(Plan()))
        needed = outcome.plan.kept
        while not self.passes(outcome):
            trials = self.costliest(outcome)
            if not trials:
                everything = frozenset().union(*self._candidates()) if self._only_linear else frozenset([""])
                outcome = self._bench.run(Plan(everything))
                break
            outcome = trials[0].outcome
        return self._prune(outcome, outcome.plan.kept - needed) if self.passes(outcome) else outcome

    def _prune(self, outcome: Outcome, suspects: frozenset[str]) -> Outcome:
        """Drops what is not needed, but only while that leaves half of the limit for other inputs."""
        last_run = self._bench.run_count + RUNS_FOR_PRUNING
        limit = max(outcome.distance.error, self._max_error / 2)
        groups = self._kinds(suspects)

        def attempt(group: frozenset[str], instead: frozenset[str]) -> bool:
            nonlocal outcome
            plan = outcome.plan
            trial = self.mend(self._keeping(Plan() if "" in plan.kept else plan, plan.kept - group | instead))
            simpler = not trial.plan.kept & group and self.share(trial.plan.kept) <= self.share(plan.kept)
            outcome = trial if simpler and not trial.fault and trial.distance.error <= limit else outcome
            return outcome is trial

        while groups and self._bench.run_count < last_run:
            groups.sort(key=self._weights)
            group = groups.pop() & outcome.plan.kept
            if not group or attempt(group, frozenset()) or self.share(group) < LIGHT:
                continue
            inner = frozenset(name for name in self._bench.called if any(is_within(name, o) for o in group)) - group
            children = Plan().keeping(inner).kept
            if children and attempt(group, children):
                groups += self._kinds(children)
            elif len(group) > 1:
                ordered = [name for name in self._modules if name in group]
                groups += [frozenset(ordered[: len(group) // 2]), frozenset(ordered[len(group) // 2 :])]
        return outcome


def _got_further(new: Fault, old: Fault) -> bool:
    return new.calls > old.calls or (new.calls == old.calls and new.name != old.name and not new.exception)

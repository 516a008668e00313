"""The ways to put a model into a format, with some modules kept in fp32."""

from __future__ import annotations

import inspect
import json
import re
import textwrap
from types import ModuleType
from typing import Any, NamedTuple, Union

import torch

from .. import _program
from .._call import spell
from .._errors import InputError
from . import convert, quantise

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}
RECIPES = re.compile(r"none|mx|delayed|static:[^:]+|(tensor|row|block:[1-9]\d*)(:pow2)?")
LINE_WIDTH = 116


class Plan(NamedTuple):
    """The arguments of `convert`. The model itself is named "". An empty plan is the plain conversion."""

    kept: frozenset[str] = frozenset()
    cast_in: frozenset[str] = frozenset()
    cast_out: frozenset[str] = frozenset()

    def holds(self, name: str) -> bool:
        return any(is_within(name, kept) for kept in self.kept)

    def keeping(self, names: frozenset[str]) -> Plan:
        """In place of those that it keeps now."""
        kept = frozenset(name for name in names if not any(is_within(name, other) for other in names - {name}))
        plan = Plan(kept)
        return Plan(kept, frozenset(name for name in self.cast_in if not plan.holds(name)), self.cast_out & kept)


def is_within(name: str, outer: str) -> bool:
    return name == outer or not outer or name.startswith(outer + ".")


def _lines(source: ModuleType, call: str) -> str:
    text = inspect.getsource(source)
    wrapped = textwrap.fill(call, LINE_WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return f"{text[text.index('from __future__') :]}\n\n{wrapped}"


class Sixteen(NamedTuple):
    """As `.to(dtype)` does, or under autocast."""

    name: str
    dtype: torch.dtype
    autocast: str | None
    scaling: None = None

    def apply(self, model: Any, plan: Plan) -> Any:
        if plan == Plan() and not self.autocast:
            return model.to(self.dtype)
        kept, cast_in, cast_out = map(sorted, plan)
        return convert.convert(model, self.dtype, kept, cast_in, cast_out, self.autocast)

    def arguments(self, arguments: Any, plan: Plan) -> Any:
        """A model with a plan casts its own."""
        return convert.cast(arguments, self.dtype) if plan == Plan() and not self.autocast else arguments

    def lines(self, plan: Plan) -> str:
        if plan == Plan() and not self.autocast:
            return f"model = model.to({self.dtype})"
        given = {key: sorted(names) for key, names in plan._asdict().items() if names or key == "kept"}
        keywords = given | ({"autocast": self.autocast} if self.autocast else {})
        spelt = ", ".join(f"{key}={value!r}" for key, value in keywords.items())
        return _lines(convert, f"model = convert(model, {self.dtype}, {spelt})")


class Eight(NamedTuple):
    """The inputs and weights of linear layers are rounded, and the rest runs in fp32."""

    name: str
    number_format: tuple[int, float, float]
    scaling: str
    autocast: None = None

    def apply(self, model: Any, plan: Plan) -> Any:
        return quantise.quantise(model, self.number_format, self.scaling, sorted(plan.kept))

    def arguments(self, arguments: Any, plan: Plan) -> Any:
        return arguments

    def lines(self, plan: Plan) -> str:
        arguments = f"{self.number_format}, {self.scaling!r}, kept={sorted(plan.kept)}"
        return _lines(quantise, f"model = quantise(model, {arguments})")


Conversion = Union[Sixteen, Eight]


def _recipe(scaling: object) -> str:
    recipe = spell("tensor" if scaling is None else scaling, "scaling").lower()
    if not RECIPES.fullmatch(recipe):
        raise InputError(f"scaling={scaling!r}: a trial takes none, static:S, delayed, mx, tensor, row or block:N")
    if not recipe.startswith("static:"):
        return recipe
    number = recipe.removeprefix("static:")
    try:
        multiplier = 2 ** float(number[2:]) if number.startswith("2^") else float(number)
    except (ValueError, OverflowError):
        multiplier = 0
    if not 0 < multiplier <= torch.finfo(torch.float32).max:
        raise InputError(f"scaling={scaling!r} needs a finite multiplier above 0")
    return f"static:{multiplier!r}"


def conversion_for(fmt: object, autocast: str | None, scaling: object) -> Conversion:
    formats = json.loads(_program.run(["list", "--json", f"--fmt={spell(fmt, 'fmt')}"]).results)["results"]
    name = formats[0]["name"]
    if len(formats) > 1 or ":" in name.removesuffix(":sat") or (formats[0]["bits"] > 8 and name not in DTYPES):
        raise InputError(f"fmt={fmt!r}: a trial runs in one format, fp16, bf16 or one of 8 bits or fewer, unmodified")
    if name in DTYPES:
        if scaling not in (None, "none"):
            raise InputError(f"scaling={scaling!r} is for formats of 8 bits or fewer, and {name} is not one")
        return Sixteen(name, DTYPES[name], autocast)
    if autocast:
        raise InputError(f"autocast=True is for fp16 and bf16, not {name}")
    return Eight(name, (formats[0]["precision"], formats[0]["min_normal"], formats[0]["max"]), _recipe(scaling))

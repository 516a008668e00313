"""PyTorch's operations that `explain` knows, each as the steps that its kernel takes.

In a rule's text, {NAME} is the operation's argument of that name, and `NAME=...;` binds a further one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch

Arguments = Mapping[str, Any]


class Rule(NamedTuple):
    text: str | Callable[[Arguments], str | None]
    """A function picks the text, or gives None for arguments that are not known."""
    fused: bool = False
    """The kernel widens 16-bit operands to float32, and rounds once at the end."""
    rounds_constants: bool = False
    """On the CPU, the kernel first rounds a Python number to the tensor's type."""


def _plain(text: str, **defaults: object) -> Callable[[Arguments], str | None]:
    """The text, where those arguments are absent or have these values."""
    return lambda given: text if all(given.get(name, value) == value for name, value in defaults.items()) else None


def _sum(first: str, sign: str, second: str) -> Callable[[Arguments], str]:
    def text(given: Arguments) -> str:
        if given["alpha"] == 1:
            return f"{first}{sign}{second}"
        return f"fma({sign.strip('+')}{{alpha}},{second},{first})"

    return text


def _clamp(given: Arguments) -> str:
    above = "{self}" if given.get("min") is None else "max({self},{min})"
    return above if given.get("max") is None else f"min({above},{{max}})"


def _elu_backward(given: Arguments) -> str:
    left = "{grad_output}*{input_scale}*({alpha}*{scale})*exp({self_or_result}*{input_scale})"
    if given["is_result"]:
        left = "{grad_output}*{input_scale}*({self_or_result}+{alpha}*{scale})"
    return f"where({{self_or_result}}<=0,{left},{{grad_output}}*{{scale}})"


def _power(given: Arguments) -> str:
    """For small whole exponents the kernel multiplies, and rounds each product unless the type is fp16."""
    products = {3: "{self}*{self}*{self}", -2: "1/({self}*{self})"}
    if isinstance(given["exponent"], torch.Tensor) or given["self"].dtype == torch.float16:
        return "{self}**{exponent}"
    return products.get(given["exponent"], "{self}**{exponent}")


def _log_sigmoid_backward(given: Arguments) -> str:
    """The CPU's forward kernel leaves z in a buffer of the input's type."""
    stored = {torch.float16: "fp16", torch.bfloat16: "bf16"}.get(given["self"].dtype) if given["self"].is_cpu else None
    z = f"{stored}(exp(-abs({{self}})))" if stored else "exp(-abs({self}))"
    return f"z={z};" + "w={z}/(1+{z}); {grad_output}*where({self}<0,1-{w},{w})"


FUNCTIONS = (
    "abs atan ceil cos cosh erf erfc exp exp2 expm1 floor log log1p log2 relu rsqrt sigmoid sin sinh sqrt tanh trunc"
)
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
SOFTPLUS = "where({self}*{beta}>{threshold},{self},log1p(exp({self}*{beta}))/{beta})"

RULES: dict[str, Rule] = {
    **{name: Rule(f"{name}({{self}})") for name in FUNCTIONS.split()},
    **{name: Rule(f"{{self}}{sign}{{other}}", rounds_constants=True) for name, sign in COMPARISONS.items()},
    "add": Rule(_sum("{self}", "+", "{other}"), rounds_constants=True),
    "sub": Rule(_sum("{self}", "-", "{other}"), rounds_constants=True),
    "rsub": Rule(_sum("{other}", "-", "{self}"), rounds_constants=True),
    "mul": Rule("{self}*{other}"),
    "div": Rule(_plain("{self}/{other}", rounding_mode=None)),
    "neg": Rule("-{self}"),
    "reciprocal": Rule("1/{self}"),
    "pow": Rule(_power, rounds_constants=True),
    "round": Rule(_plain("rint({self})", decimals=0)),
    "sign": Rule("where({self}>0,1,where({self}<0,-1,0))"),
    "sgn": Rule("where({self}>0,1,where({self}<0,-1,0))"),
    "copysign": Rule("copysign({self},{other})"),
    "maximum": Rule("max({self},{other})"),
    "minimum": Rule("min({self},{other})"),
    "clamp": Rule(_clamp),
    "clamp_min": Rule(_clamp),
    "clamp_max": Rule(_clamp),
    "where": Rule("where({condition},{self},{other})"),
    "masked_fill": Rule("where({mask},{value},{self})"),
    "isnan": Rule("{self}!={self}"),
    "logical_and": Rule("{self} and {other}"),
    "logical_or": Rule("{self} or {other}"),
    "logical_not": Rule("not {self}"),
    "bitwise_and": Rule("{self} and {other}"),
    "bitwise_or": Rule("{self} or {other}"),
    "bitwise_not": Rule("not {self}"),
    "addcmul": Rule("{self}+{value}*{tensor1}*{tensor2}", fused=True),
    "addcdiv": Rule("{self}+{value}*{tensor1}/{tensor2}", fused=True),
    "logaddexp": Rule("max({self},{other})+log1p(exp(-abs({self}-{other})))", fused=True),
    # Activations
    "gelu": Rule(lambda given: "gelu_tanh({self})" if given["approximate"] == "tanh" else "gelu({self})"),
    "silu": Rule("silu({self})"),
    "mish": Rule("mish({self})"),
    "hardswish": Rule("hardswish({self})"),
    "hardsigmoid": Rule("hardsigmoid({self})"),
    "log_sigmoid_forward": Rule("logsigmoid({self})"),
    "hardtanh": Rule("min(max({self},{min_val}),{max_val})"),
    "threshold": Rule("where({self}<={threshold},{value},{self})"),
    "hardshrink": Rule("where(abs({self})<={lambd},0,{self})", rounds_constants=True),
    "softshrink": Rule("{self}-min(max({self},-{lambd}),{lambd})", fused=True),
    "leaky_relu": Rule("where({self}>0,{self},{self}*{negative_slope})"),
    "_prelu_kernel": Rule("where({self}>0,{self},{self}*{weight})"),
    "elu": Rule("where({self}>0,{self}*{scale},expm1({self}*{input_scale})*({alpha}*{scale}))", fused=True),
    "celu": Rule("where({self}>0,{self},expm1({self}*(1/{alpha}))*{alpha})", fused=True),
    "softplus": Rule(SOFTPLUS, fused=True),
    # Their gradients
    "threshold_backward": Rule("where({self}<={threshold},0,{grad_output})"),
    "hardtanh_backward": Rule("where({self}<={min_val} or {self}>={max_val},0,{grad_output})"),
    "hardshrink_backward": Rule("where(abs({self})<={lambd},0,{grad_out})", rounds_constants=True),
    "softshrink_backward": Rule("where(abs({self})<={lambd},0,{grad_output})", rounds_constants=True),
    "leaky_relu_backward": Rule("where({self}>0,{grad_output},{grad_output}*{negative_slope})"),
    "_prelu_kernel_backward": Rule("where({self}>0,{grad_output},{grad_output}*{weight})"),
    "elu_backward": Rule(_elu_backward, fused=True),
    # For these the program has autograd's rule, under PyTorch's name.
    **{f"{name}_backward": Rule(f"{name}_backward({{grad_output}},{{output}})") for name in ("sigmoid", "tanh")},
    **{
        f"{name}_backward": Rule(f"{name}_backward({{grad_output}},{{self}})")
        for name in ("silu", "mish", "hardsigmoid", "hardswish")
    },
    "gelu_backward": Rule(lambda given: f"gelu_backward({{grad_output}},{{self}},'{given['approximate']}')"),
    # These two depend on more than the program's rule knows: a threshold, and the device.
    "softplus_backward": Rule(
        "z=exp({self}*{beta}); where({self}*{beta}>{threshold},{grad_output},{grad_output}*{z}/({z}+1))", fused=True
    ),
    "log_sigmoid_backward": Rule(_log_sigmoid_backward, fused=True),
}

# These change only the shape, if the result is contiguous and as large.
VIEWS = frozenset(
    "alias as_strided detach expand lift_fresh squeeze unsqueeze view _unsafe_view _reshape_alias".split()
)
# The argument that these copy, perhaps into another type. Autograd sums over axes of length 1.
COPIES = {"clone": "self", "_to_copy": "self", "copy": "src", "sum": "self"}
# These take only a tensor's shape.
FILLS = frozenset(
    "empty_like full_like ones_like zeros_like new_empty new_full new_ones new_zeros".split()
    + "new_empty_strided fill zero".split()
)

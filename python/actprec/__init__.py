"""Exhaustive precision checks of activations, tensors and models in narrow number formats.

Each function runs the `actprec` program, which supplies every figure and verdict but those of `trial`.
Keywords are the program's long options, with `_` for `-`, `in_` for `in` and `def_` for `def`.
"""

from . import _program
from ._commands import assert_precise, explain, fix, model, sweep, tensor
from ._errors import InputError, ProgramError
from ._picture import Picture
from ._report import Report
from ._trial import trial
from ._watch import Watch, watch

__all__ = [
    "InputError",
    "Picture",
    "ProgramError",
    "Report",
    "Watch",
    "assert_precise",
    "explain",
    "fix",
    "model",
    "sweep",
    "tensor",
    "trial",
    "watch",
]

__version__: str = _program.version()

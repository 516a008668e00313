"""The exceptions, which stand for the program's exit statuses 2 and 3."""


class InputError(ValueError):
    """Bad usage or bad input. The message names the cause."""


class ProgramError(RuntimeError):
    """The environment failed, as on a full disk or without memory or gnuplot, or the program crashed."""

"""One call of a command: keywords become options, arrays become temporary files, and the output becomes a Report."""

from __future__ import annotations

import json
import numbers
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays, _program
from ._errors import InputError
from ._kernel import Kernel
from ._report import Report

# These would change what the program writes, which the Report is made of.
RESERVED = frozenset({"caller", "csv", "help", "json", "output", "shard", "version", "views"})
# Where a number and a file have an option each, an array goes to the file's.
FILE_OPTIONS = {"up": "up-file", "incoming": "incoming-file"}


def spell(value: object, option: str) -> str:
    """A keyword's value as the command line has it."""
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real) or (getattr(value, "shape", None) == () and hasattr(value, "__float__")):
        number = float(value)
        return str(int(number)) if option in ("samples", "seed") and number.is_integer() else repr(number)
    if isinstance(value, Mapping):
        return ",".join(f"{name}={spell(item, option)}" for name, item in value.items())
    if isinstance(value, (list, tuple)):
        return (":" if option == "range" else ",").join(spell(item, option) for item in value)
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return str(value)
    if isinstance(value, (np.dtype, type)) and np.dtype(value).kind != "O":
        return str(np.dtype(value).name)
    advice = "; give the function's name, and the callable as impl=" if callable(value) else ""
    raise InputError(f"--{option} cannot be a {type(value).__name__}{advice}")


class Call:
    """A context manager, which owns the temporary files."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._temporary = tempfile.TemporaryDirectory(prefix="actprec-")
        self.folder = Path(self._temporary.name)

    def __enter__(self) -> Call:
        return self

    def __exit__(self, *exception: object) -> None:
        self._temporary.cleanup()

    def file_of(self, data: object, name: str, patterns: bool = False) -> str:
        """A path is taken as it is, and arrays are written to a file."""
        if isinstance(data, (str, bytes, os.PathLike)):
            return os.fsdecode(data)
        path = self.folder / name
        _arrays.write(path, data, patterns)
        return str(path)

    def report(self, options: Mapping[str, Any], operands: Iterable[str] = (), kernel: Kernel | None = None) -> Report:
        words = [self._command, "--views", *self._words(options)]
        try:
            output = kernel.serve(words) if kernel else _program.run([*words, "--", *operands])
        except InputError as error:
            raise InputError(self._tidy(str(error))) from None
        document = json.loads(self._tidy(output.results))
        messages = self._tidy(output.messages).replace(document["views"].get("gate") or "", "", 1).strip()
        if messages:
            print(messages, file=sys.stderr)
        # In a process that ignores SIGCHLD, every exit status reads as 0.
        return Report(self._command, document, output.passed and document.get("gate", {}).get("passed", True))

    def _tidy(self, text: str) -> str:
        """The temporary folder means nothing to the reader, and would make equal reports differ."""
        return text.replace(f"{self.folder}{os.sep}", "")

    def _words(self, options: Mapping[str, Any]) -> Iterable[str]:
        for keyword, value in options.items():
            option = keyword.rstrip("_").replace("_", "-").lower()
            if value is None or value is False:
                continue
            if option in RESERVED:
                raise InputError(f"{keyword}= is only for the command line; a Report has rows and to_pandas()")
            if option == "data" or _arrays.holds_arrays(value):
                value = self.file_of(value, option, patterns=option == "outputs" or bool(options.get("stored")))
                option = FILE_OPTIONS.get(option, option)
            word = f"--{option}" if value is True else f"--{option}={spell(value, option)}"
            if "\0" in word:
                raise InputError(f"--{option} holds a NUL character")
            yield word

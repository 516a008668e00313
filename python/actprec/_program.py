"""Runs the bundled program as a child process, so that neither Ctrl-C nor a crash of C code can harm Python."""

from __future__ import annotations

import contextlib
import importlib.metadata
import importlib.util
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ._errors import InputError, ProgramError

DONE, GATE_FAILED, BAD_INPUT, ENVIRONMENT_FAILED = range(4)
SECONDS_TO_CLEAN_UP = 2
PREFIX = "actprec: "


class Output(NamedTuple):
    results: str
    messages: str
    passed: bool


def version() -> str:
    try:
        return importlib.metadata.version("actprec")
    except importlib.metadata.PackageNotFoundError:
        return "0+uninstalled"


def path() -> str:
    """The program inside the package; for a package that is used from a checkout, $ACTPREC or the one `make` built."""
    package = Path(__file__).resolve().parent
    bundled = package / "bin/actprec"
    program = bundled if bundled.exists() else Path(os.environ.get("ACTPREC") or package.parents[1] / "build/actprec")
    if not program.is_file():
        raise ProgramError(f"the program {program} is missing; run `make`, or install the package with pip")
    return str(program)


def environment() -> dict[str, str]:
    """`model` multiplies matrices with the BLAS that came with NumPy, unless the user names another."""
    numpy = importlib.util.find_spec("numpy")
    site = [Path(folder).parent for folder in numpy.submodule_search_locations or []] if numpy else []
    patterns = "numpy.libs/lib*openblas*.so", "../../libcblas.so.3"  # in a wheel, and in a conda environment
    found = [file for folder in site for pattern in patterns for file in sorted(folder.glob(pattern))]
    return {**({"ACTPREC_BLAS": str(found[0])} if found else {}), **os.environ}


def run(words: Sequence[str], descriptors: Sequence[int] = (), meanwhile: Callable[[], None] | None = None) -> Output:
    """Runs the program to its end. It inherits the `descriptors`, and `meanwhile` is called once it has started."""
    # A gate that a test expects to fail must not annotate the run on GitHub.
    variables = {name: value for name, value in environment().items() if not name.startswith("GITHUB_")}
    with tempfile.TemporaryFile() as results, tempfile.TemporaryFile() as messages:
        try:
            child = subprocess.Popen(
                [path(), *words],
                stdin=subprocess.DEVNULL,
                stdout=results,
                stderr=messages,
                env=variables,
                pass_fds=descriptors,
            )
        except OSError as error:
            raise ProgramError(f"cannot start {path()}: {error.strerror}") from error
        try:
            if meanwhile:
                meanwhile()
            status = child.wait()
        finally:
            _stop(child)
        results.seek(0)
        messages.seek(0)
        output = Output(results.read().decode(), messages.read().decode(errors="replace"), status == DONE)
    if status not in (DONE, GATE_FAILED) or not output.results:
        raise _failure(status, output.messages)
    return output


def _stop(child: subprocess.Popen[bytes]) -> None:
    """On SIGTERM the program removes the files that it had begun."""
    child.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(SECONDS_TO_CLEAN_UP)
    child.kill()
    child.wait()


def _failure(status: int, messages: str) -> Exception:
    message = "\n".join(line.removeprefix(PREFIX) for line in messages.splitlines())
    if status == BAD_INPUT:
        return InputError(message)
    if status == ENVIRONMENT_FAILED:
        return ProgramError(message)
    ending = f"exited with status {status}"
    if status < 0:
        ending = f"was killed by signal {-status} ({signal.strsignal(-status)})"
    if status == -signal.SIGKILL:
        ending += ", which the system sends when memory runs out"
    return ProgramError(f"the actprec program {ending}\n{message}".strip())

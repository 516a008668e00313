"""A plot, kept as the gnuplot script that the program wrote, and drawn only when it is looked at."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ._errors import InputError, ProgramError

MEDIA = "png", "svg", "pdf"


class Picture:
    """It shows in a notebook, and `save` writes it to a file."""

    def __init__(self, script: str) -> None:
        self.script = script

    def draw(self, medium: str = "svg") -> bytes:
        """The picture as `svg`, `png` or `pdf`."""
        if medium not in MEDIA:
            raise InputError(f"'{medium}' is not a kind of picture; choose png, svg or pdf")
        # A notebook's kernel often runs in an environment that was never activated.
        gnuplot = shutil.which("gnuplot") or shutil.which("gnuplot", path=Path(sys.prefix, "bin"))
        if not gnuplot:
            raise ProgramError("plots need gnuplot: `conda install -c conda-forge gnuplot`, or Debian's gnuplot-nox")
        script = f"medium = '{medium}'\n{self.script}".encode()
        done = subprocess.run([gnuplot, "-d"], input=script, capture_output=True, check=False)
        if done.returncode or not done.stdout:
            raise ProgramError(f"gnuplot failed: {done.stderr.decode(errors='replace').strip()[-1000:]}")
        return done.stdout

    def save(self, path: str | os.PathLike[str]) -> None:
        """The name's ending picks `.png`, `.svg` or `.pdf`; `.gp` writes the script. No file is left half written."""
        target = Path(path).resolve()
        ending = Path(path).suffix.lower().removeprefix(".")
        content = self.script.encode() if ending == "gp" else self.draw(ending)
        neighbour = target.with_name(f".actprec-{os.getpid()}-{id(self)}")
        try:
            neighbour.write_bytes(content)
            neighbour.replace(target)
        finally:
            neighbour.unlink(missing_ok=True)

    def _repr_svg_(self) -> str:
        return self.draw("svg").decode()

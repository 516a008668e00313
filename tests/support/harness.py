"""Runs the real binary, each test in an empty folder of its own."""
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ACTPREC", str(ROOT / "build/actprec"))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # Under GitHub Actions, a failing gate would otherwise annotate the project's own run.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
        self.environment["PATH"] = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"

    def run_command(self, words, status=0, env=None, stdin=None, **how):
        source = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=600,
                              env=self.environment | (env or {}), **source, **how)
        self.assertEqual(done.returncode, status, f"{str(words)[:500]}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}")
        return done

    def actprec(self, line, *more, **how):
        """`line` is split as a shell would; `more` are further arguments, as they are."""
        return self.run_command([PROGRAM, *shlex.split(line), *more], **how)

    def shell(self, script, **how):
        """Runs a script in which `actprec` is the program under test."""
        return self.run_command(["bash", "-euo", "pipefail", "-c", script], **how)

    def rows(self, line, *more, **how):
        return json.loads(self.actprec(line, *more, "--json", **how).stdout)["results"]

    def row(self, line, *more, **how):
        (row,) = self.rows(line, *more, **how)
        return row

    def refused(self, line, *words, status=2, more=()):
        """The command fails, prints no results, and names each of the words."""
        done = self.actprec(line, *more, status=status)
        self.assertEqual(done.stdout, "")
        for word in words:
            self.assertIn(word, done.stderr)
        return done.stderr

    def assertClose(self, got, want, relative=1e-6, absolute=0.0):
        self.assertLessEqual(abs(got - want), relative * abs(want) + absolute, f"{got!r} is not {want!r}")


main = unittest.main

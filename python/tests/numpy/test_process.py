"""The program runs apart: an interruption or a crash reaches the caller as an exception, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import actprec


class Process(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_no_child(self):
        self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)

    def test_ctrl_c_interrupts_a_long_call(self):
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        for impl, engine in (None, "mpfr"), (np.tanh, None):
            with self.subTest(impl), mock.patch("tempfile.tempdir", str(self.folder)):
                signal.setitimer(signal.ITIMER_REAL, 0.2)
                with self.assertRaises(KeyboardInterrupt):
                    actprec.sweep("tanh", "fp32", impl, engine=engine, threads=1, junit=self.folder / "x", max_ulp=9)
                self.assert_no_child()
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_crash_is_an_exception(self):
        program = self.folder / "program"
        for ending, words in [
            ("kill -SEGV $$", "killed by signal 11"),
            ("kill -KILL $$", "memory"),
            ("echo 'actprec: out of memory' >&2; exit 3", "^out of memory"),
            ("exit 1", "status 1"),
        ]:
            program.write_text(f"#!/bin/sh\nulimit -c 0\n{ending}\n")
            program.chmod(0o755)
            for impl in None, np.tanh:
                with self.subTest(ending), mock.patch("actprec._program.path", lambda: str(program)):
                    self.assertRaisesRegex(actprec.ProgramError, words, actprec.sweep, "tanh", "fp16", impl)

    def test_the_module_is_the_command(self):
        done = subprocess.run([sys.executable, "-m", "actprec", "--fn", "gelo"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("gelu", done.stderr)

    def test_only_numpy_is_imported(self):
        code = "import sys, actprec; sys.exit(bool({'torch', 'jax', 'pandas'} & set(sys.modules)))"
        self.assertEqual(subprocess.run([sys.executable, "-c", code]).returncode, 0)

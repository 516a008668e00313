"""Runs the Python blocks of the manual, a page at a time."""

import contextlib
import io
import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


class Manual(unittest.TestCase):
    def test_python_blocks_run(self):
        pages = {page.name: page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md")}
        blocks = {name: re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S) for name, text in pages.items()}
        self.assertTrue(blocks["nan-in-fp16.md"])
        for name, code in blocks.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                with contextlib.redirect_stdout(io.StringIO()):
                    exec("\n".join(code), {})

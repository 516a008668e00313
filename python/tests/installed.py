"""Usage: installed.py WHEEL PIP

Installs the package outside the checkout, from the wheel and from a git URL, and runs the example in each.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
import zipfile
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[2]
WHEEL, PIP = (Path(word).absolute() for word in sys.argv[1:])
VERSION = re.search(r'ACTPREC_RELEASE "(.*)"', (ROOT / "src/base/version.h").read_text())[1]


class Installed(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        venv.create(self.folder / "env", symlinks=True)
        (self.site,) = self.folder.glob("env/lib/python3.*/site-packages")
        (self.site / "torch.pth").write_text(str(Path(torch.__file__).parents[1]))

    def output_of(self, *words, **more):
        clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "ACTPREC"))}
        done = subprocess.run(words, cwd=self.folder, env=clean | more, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-3000:])
        return done.stdout

    def install_and_use(self, source, **variables):
        self.output_of(PIP, "--python", "env/bin/python", "install", "--no-cache-dir", source, **variables)
        self.assertEqual(self.output_of("env/bin/actprec", "--version"), f"actprec {VERSION}\n")
        version = self.output_of("env/bin/python", "-c", "import actprec; print(actprec.__version__)")
        self.assertEqual(version, f"{VERSION}\n")
        printed = self.output_of("env/bin/python", shutil.copy(ROOT / "python/examples/tour.py", self.folder))
        self.assertIn("NaN", printed)
        self.assertRegex(printed, r"The first to overflow: \d/pow")

    def test_from_the_wheel(self):
        self.install_and_use(WHEEL)
        needed = re.findall(r"(lib\w+)\S* => (\S+)", self.output_of("ldd", self.site / "actprec/bin/actprec"))
        bundled = {name for name, path in needed if path.startswith(str(self.folder))}
        self.assertLessEqual({"libmpfr", "libgmp", "libjansson", "libzip"}, bundled)
        self.assertLessEqual({name for name, _ in needed} - bundled, {"libc", "libm", "libdl", "libpthread", "libz"})
        with zipfile.ZipFile(WHEEL) as wheel:
            self.assertEqual(set(re.findall(r"licenses/bundled/(\w+)/", "\n".join(wheel.namelist()))), bundled)

    def test_from_a_git_url(self):
        git = ["git", "--git-dir=source.git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.output_of(*git, "init", "--bare")
        self.output_of(*git, f"--work-tree={ROOT}", "add", "--all")
        self.output_of(*git, f"--work-tree={ROOT}", "commit", "--no-gpg-sign", "--message=The working tree")
        # Everything is compiled anew here; the wheel's test has run the optimised code.
        self.install_and_use(f"git+file://{self.folder}/source.git", CFLAGS="-O0")


unittest.main(argv=sys.argv[:1])

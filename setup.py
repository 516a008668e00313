"""What pyproject.toml cannot say: the package carries the program, which `make` builds, and takes its version."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

# `make wheel` names its own folder, whose objects are built already.
BUILD = Path(os.environ.get("ACTPREC_BUILD", "build/pip"))
HEADERS = "mpfr.h", "jansson.h", "zip.h"
NEEDS = """
actprec could not be built. It needs make, a C compiler, MPFR, GMP, Jansson and libzip:
  with conda:           conda install -c conda-forge make c-compiler mpfr gmp jansson libzip
  on Debian or Ubuntu:  sudo apt install make gcc libmpfr-dev libgmp-dev libjansson-dev libzip-dev
"""


def make_program() -> Path:
    variables = dict(os.environ)
    prefix = Path(sys.base_prefix)
    # In a conda environment that has the libraries, use them, whether it is activated or not.
    if "ACTPREC_BUILD" not in variables and all((prefix / "include" / h).exists() for h in HEADERS):
        variables["CPPFLAGS"] = f"{variables.get('CPPFLAGS', '')} -isystem {prefix}/include"
        variables["LDFLAGS"] = f"{variables.get('LDFLAGS', '')} -L{prefix}/lib -Wl,-rpath,{prefix}/lib"
        variables["PATH"] = f"{variables.get('PATH', os.defpath)}:{prefix}/bin"
    variables.setdefault("CFLAGS", "-O2")
    program = BUILD / "actprec"
    try:
        subprocess.run(["make", f"-j{os.cpu_count() or 1}", f"BUILD={BUILD}", str(program)], env=variables, check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(NEEDS)
    return program


class BuildPackage(build_py):
    def run(self) -> None:
        program = make_program()
        package = Path("python" if self.editable_mode else self.build_lib, "actprec")
        if not self.editable_mode:
            shutil.rmtree(package, ignore_errors=True)  # an earlier build may hold files that are gone
        super().run()
        (package / "bin").mkdir(exist_ok=True)
        shutil.copy(program, package / "bin/actprec")
        if shutil.which("strip"):
            subprocess.run(["strip", "-S", package / "bin/actprec"], check=False)  # debugging data is most of its size


class PlatformDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=re.findall(r'ACTPREC_RELEASE "(.*)"', Path("src/base/version.h").read_text(encoding="utf-8"))[0],
    distclass=PlatformDistribution,
    cmdclass={"build_py": BuildPackage, "bdist_wheel": WheelForAnyPython},
    options={"build": {"build_base": str(BUILD / "setuptools")}},
)

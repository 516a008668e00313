"""Usage: make_wheel.py FOLDER

Leaves one wheel in FOLDER. auditwheel copies into it the shared libraries that the program needs; this adds their
licences, from the Debian or conda packages that they came from.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

NOTICE = """\
The folder actprec.libs holds these shared libraries, changed only in their names and search paths. You may replace
them. Each has its licence here, and its source is that of the package named, from the distribution named.

"""


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_module(*words: str | Path) -> None:
    done = subprocess.run([sys.executable, "-m", *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)


def conda_package(library: Path) -> tuple[str, list[Path]] | None:
    for path in library.parents[1].glob("conda-meta/*.json"):
        record = json.loads(path.read_text(encoding="utf-8"))
        if f"lib/{library.name}" in record["files"]:
            licences = Path(record["link"]["source"], "info/licenses").rglob("*")
            return f"{record['name']} {record['version']}, conda-forge", [file for file in licences if file.is_file()]
    return None


def debian_package(library: Path) -> tuple[str, list[Path]]:
    owner = output_of("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(": ")[0]
    source = output_of("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", owner)
    notice = Path("/usr/share/doc", owner.split(":")[0], "copyright")
    # A notice only points to the texts of the common licences.
    common = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text(encoding="utf-8")))
    return f"{source}, Debian", [notice, *filter(Path.exists, map(Path, sorted(common)))]


def add_licences(unpacked: Path, program: Path) -> None:
    needed = [Path(path).resolve() for path in re.findall(r"=> (/.*) \(", output_of("ldd", program))]
    (information,) = unpacked.glob("*.dist-info")
    folder = information / "licenses/bundled"
    lines = []
    for bundled in sorted(unpacked.glob("actprec.libs/*")):
        name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", bundled.name)  # auditwheel adds a hash
        (library,) = {path for path in needed if path.name == name}
        package, licences = conda_package(library) or debian_package(library)
        if not licences:
            sys.exit(f"found no licence for {library}")
        own = folder / name.split(".")[0]
        own.mkdir(parents=True)
        for licence in licences:
            shutil.copy(licence, own)
        lines.append(f"{bundled.name}: {package}\n")
    (folder / "README").write_text(NOTICE + "".join(lines), encoding="utf-8")


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run_module("build", "--wheel", "--no-isolation", "--outdir", work / "plain")
        run_module("auditwheel", "repair", "--wheel-dir", work / "repaired", *work.glob("plain/*.whl"))
        run_module("wheel", "unpack", "--dest", work / "unpacked", *work.glob("repaired/*.whl"))
        (unpacked,) = work.glob("unpacked/*")
        add_licences(unpacked, folder / "actprec")
        for earlier in folder.glob("actprec-*.whl"):
            earlier.unlink()
        run_module("wheel", "pack", "--dest-dir", folder, unpacked)
    print(*folder.glob("actprec-*.whl"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

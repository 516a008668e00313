"""Fails if a folder of src/ includes one that comes after it, or if a writer does more than read records."""

import re
import sys
from pathlib import Path

LAYERS: list[str] = (
    "base format syntax expr exact catalog stats tensor vector reference emulation external engine model analysis "
    "shard gate output command api cli"
).split()
# Writers may call anything of the other layers, which only describe things.
COMPUTING: list[str] = ["exact", *LAYERS[LAYERS.index("tensor") : LAYERS.index("output")]]


def code_of(path: Path) -> str:
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", path.read_text(encoding="utf-8"), flags=re.S)


def include_breaches(path: Path) -> list[str]:
    layer: str = path.parts[1]
    if layer not in LAYERS:
        return [f"{path}: {layer} is not a layer"]
    allowed: list[str] = [*LAYERS[: LAYERS.index(layer) + 1], "actprec"]
    included: list[str] = re.findall(r'^#include "([^"]+)"', path.read_text(encoding="utf-8"), re.M)
    return [f"{path}: {layer} may not include {name}" for name in included if name.split("/")[0] not in allowed]


def working_functions() -> set[str]:
    """Those that the computing layers declare, less the accessors. One that can fail is no accessor."""
    names: set[str] = {"function_exact", "function_implement"}
    for header in (path for layer in COMPUTING for path in Path("src", layer).rglob("*.h")):
        for start, name, parameters in re.findall(r"^(\w[\w *]*?)(\w+)\(([^;{]*)\);", code_of(header), re.M):
            if not start.startswith("ACCESSOR") or "struct error" in parameters:
                names.add(name)
    return names


def writer_breaches(path: Path, working: set[str]) -> list[str]:
    code: str = code_of(path)
    called: set[str] = set(re.findall(r"\b(\w+)\(", code)) - set(re.findall(r"^static .*?(\w+)\(", code, re.M))
    return [f"{path}: a writer may not call {name}, which is no ACCESSOR" for name in sorted(called & working)]


def main() -> None:
    working: set[str] = working_functions()
    found: list[str] = [line for path in sorted(Path("src").rglob("*.[ch]")) for line in include_breaches(path)]
    found += [line for path in sorted(Path("src/output").rglob("*.[ch]")) for line in writer_breaches(path, working)]
    sys.exit("\n".join(found) or None)


main()

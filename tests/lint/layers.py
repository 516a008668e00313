"""Fails if a folder of src/ includes one that comes after it."""
import re
import sys
from pathlib import Path

LAYERS: list[str] = ("base format syntax expr exact catalog stats tensor vector reference emulation external engine model "
                     "analysis shard gate output command api cli").split()


def breaches(path: Path) -> list[str]:
    layer: str = path.parts[1]
    if layer not in LAYERS:
        return [f"{path}: {layer} is not a layer"]
    allowed: list[str] = LAYERS[:LAYERS.index(layer) + 1] + ["actprec"]
    included: list[str] = re.findall(r'^#include "([^"]+)"', path.read_text(encoding="utf-8"), re.M)
    return [f"{path}: {layer} may not include {name}" for name in included if name.split("/")[0] not in allowed]


found: list[str] = [line for path in sorted(Path("src").rglob("*.[ch]")) for line in breaches(path)]
sys.exit("\n".join(found) or None)

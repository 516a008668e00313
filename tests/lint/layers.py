"""Fails if a folder of src/ includes one that comes after it in LAYERS."""

import re
import sys
from pathlib import Path

NUMERICS = "format syntax expr exact catalog stats vector reference emulation".split()
JOBS = "sweep explain emit list fix compare depth tensor model check".split()
LAYERS = ["base", *NUMERICS, "arrays", "kernels", "report", "options", *JOBS, "api", "cli"]


def layer_of(path):
    return path.removeprefix("src/").removeprefix("numerics/").split("/")[0]


def breaches(path):
    layer = layer_of(str(path))
    if layer not in LAYERS:
        return [f"{path}: {layer} is not a layer"]
    allowed = [*LAYERS[: LAYERS.index(layer) + 1], "actprec"]
    included = re.findall(r'^#include "([^"]+)"', path.read_text(encoding="utf-8"), re.M)
    return [f"{path}: {layer} may not include {name}" for name in included if layer_of(name) not in allowed]


sys.exit("\n".join(line for path in sorted(Path("src").rglob("*.[ch]")) for line in breaches(path)) or None)

"""Times `actprec tensor` against PyTorch doing the same casts, counts and error, on one core: PROGRAM SCRATCH_FILE"""
import json
import math
import resource
import subprocess
import sys
import time
from pathlib import Path

import torch
import torch.nn.functional as F

ELEMENTS, PART, TARGET, TRIES = 1 << 25, 1 << 16, 5, 9


def by_torch(x):
    """In parts that fit the cache. The activation is computed twice, which is quicker than keeping it."""
    parts = x.split(PART)
    scale = 448 / max(F.gelu(part).abs().max() for part in parts)
    saturated = zeros = lost = 0
    squares = errors = 0.0
    for part in parts:
        a = F.gelu(part)
        scaled = a * scale
        stored = scaled.clamp(-448, 448).to(torch.float8_e4m3fn).float() / scale
        saturated += int((scaled.abs() > 464).count_nonzero())
        nonzeros = int(a.count_nonzero())
        zeros += len(a) - nonzeros
        lost += nonzeros - int(stored.count_nonzero())
        stored -= a
        squares += float(a.dot(a))
        errors += float(stored.dot(stored))
    return {"saturated": saturated, "zeros": zeros + lost, "relative_error": math.sqrt(errors / squares)}


def by_actprec(program, path):
    options = "--stored fp32 --fn gelu --fmt e4m3 --scaling tensor --threads 1 --json".split()
    (row,) = json.loads(subprocess.run([program, "tensor", path, *options], capture_output=True, check=True).stdout)["results"]
    return {"saturated": row["saturated"], "zeros": row["true_zero"] + row["lost"], "relative_error": row["relative_error"]}


def seconds_used():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_of(*works):
    """They take turns, so that a slow spell of the machine meets them alike."""
    runs = [[] for _ in works]
    for _ in range(TRIES):
        for work, own in zip(works, runs, strict=True):
            start = seconds_used()
            figures = work()
            own.append((seconds_used() - start, figures))
    return [min(own, key=lambda run: run[0]) for own in runs]


def main(program, path):
    torch.set_num_threads(1)
    x = 3 * torch.randn(ELEMENTS, generator=torch.Generator().manual_seed(0))
    x.numpy().tofile(path)
    (theirs, expected), (ours, figures) = best_of(lambda: by_torch(x), lambda: by_actprec(program, path))
    Path(path).unlink()
    # PyTorch's GELU is not correctly rounded, so a few elements fall on the other side of a threshold.
    assert all(math.isclose(figures[name], expected[name], rel_tol=1e-3) for name in figures), (figures, expected)
    print(f"tensor: gelu, tensor scaling: {1e9 * ours / ELEMENTS:.2f} ns an element, and PyTorch {1e9 * theirs / ELEMENTS:.2f}. "
          f"Ratio {theirs / ours:.2f}, target {TARGET}: {'met' if theirs / ours >= TARGET else 'MISSED'}")
    return theirs / ours < TARGET


sys.exit(main(*sys.argv[1:]))

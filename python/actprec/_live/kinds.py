"""What sort of work each of PyTorch's operations does."""

from __future__ import annotations

import functools
from typing import NamedTuple

import torch

from .calls import Operation

ALLOCATIONS = frozenset("empty empty_like empty_strided empty_permuted new_empty new_empty_strided".split())
# These fill only a part of their first argument, so the rest may be whatever the memory held.
SCATTERS = ("index_put", "_index_put", "index_copy", "index_fill", "scatter", "masked_", "put")
# Collectives finish later, and their buffers cannot be read until then.
DISTRIBUTED = ("c10d", "_c10d", "fsdp")
PRODUCTS = frozenset("mm addmm bmm baddbmm mv addmv convolution _grouped_mm".split())
MOVES = frozenset("_to_copy clone native_dropout index".split())


class Kind(NamedTuple):
    name: str
    stem: str
    """The name without the underscore that means in place."""
    computes: bool
    pointwise: bool
    in_place: bool
    reads_first: bool
    """`copy_` only writes to its first argument, and `zeros_like` only reads its shape."""


@functools.cache
def kind_of(operation: Operation) -> Kind:
    name = operation.overloadpacket.__name__
    is_view = operation.is_view or torch.Tag.inplace_view in operation.tags or name == "_unsafe_view"
    computes = not is_view and not operation.namespace.startswith(DISTRIBUTED)
    pointwise = torch.Tag.pointwise in operation.tags and not any(a.is_out for a in operation._schema.arguments)
    reads_first = name not in ("copy_", "fill_", "zero_") and not name.endswith("_like")
    return Kind(name, name.rstrip("_"), computes, pointwise, operation._schema.is_mutable, reads_first)

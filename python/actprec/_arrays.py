"""Arrays of any library, layout and device, written as one safetensors file with their bits unchanged."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, ProgramError

# The libraries' names for a type, and safetensors'. Other real types are widened, which changes no value.
FLOATS = {
    "float64": "F64",
    "float32": "F32",
    "float16": "F16",
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
}
PATTERNS = {"uint8": "U8", "uint16": "U16", "uint32": "U32"}
CODES = FLOATS | PATTERNS
UNNAMED = "x"
BLOCK_ELEMENTS = 1 << 24


def is_torch(value: object, kind: str = "Tensor") -> bool:
    """Whether it is a torch.Tensor or a torch.nn.Module. If PyTorch has not been imported, nothing is."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module if kind == "Module" else torch.Tensor)


def require_module(value: object, function: str) -> None:
    if not is_torch(value, "Module"):
        raise InputError(f"{function} takes a torch.nn.Module, not a {type(value).__name__}")


def holds_arrays(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(holds_arrays, value.values()))
    return not isinstance(value, type) and bool(getattr(value, "shape", ()))


def type_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.") if is_torch(array) else str(array.dtype.name)


def write(path: Path, data: object, patterns: bool) -> None:
    """`data` is an array or a dict of them. With `patterns`, unsigned integers are the codes of a format."""
    arrays: dict[str, Any] = {}
    for name, value in _leaves(data, ""):
        if name in arrays:
            raise InputError(f"two arrays are named '{name}'")
        arrays[name] = _as_array(value, name)
    kept = CODES if patterns else FLOATS
    # Beside floats, integers are indices and counters, as in a state_dict. Alone, they are the data.
    floats = {name: array for name, array in arrays.items() if "float" in type_name(array) or type_name(array) in kept}
    for name in [name for name in arrays if floats and name not in floats]:
        print(f"actprec: note: '{name}' is skipped: its elements are {type_name(arrays.pop(name))}", file=sys.stderr)
    if not arrays:
        raise InputError("the dict holds no array")
    types = {name: type_name(array) if type_name(array) in kept else "float64" for name, array in arrays.items()}
    try:
        with path.open("wb") as file:
            file.write(_header(arrays, types))
            for name, array in arrays.items():
                for block in _blocks(array):
                    file.write(_bytes_of(block, types[name]).data)
    except OSError as error:
        raise ProgramError(f"cannot write {path}: {error.strerror}; set TMPDIR to a folder with room") from error


def _leaves(data: object, name: str) -> Iterator[tuple[str, object]]:
    if not isinstance(data, Mapping):
        yield name or UNNAMED, data
        return
    for key, value in data.items():
        yield from _leaves(value, f"{name}.{key}" if name else str(key))


def _as_array(value: Any, name: str) -> Any:
    """A strided tensor on its own device, or a NumPy array."""
    if isinstance(value, np.ma.MaskedArray):
        raise InputError(f"'{name}' is a masked array; give its compressed() or filled()")
    if is_torch(value):
        if value.is_meta or value.is_nested or value.is_quantized or type_name(value).endswith("_x2"):
            raise InputError(f"'{name}' is a meta, nested, quantised or packed tensor; give one that holds its values")
        # Every process takes part in gathering a distributed tensor, such as those of an FSDP2 state_dict.
        array = (value.full_tensor() if hasattr(value, "full_tensor") else value).detach().to_dense()
    else:
        try:
            array = np.asarray(
                value.get() if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get") else value
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"'{name}' is not an array of numbers: {error}") from error
    if not type_name(array).startswith(("float", "bfloat", "int", "uint", "bool")):
        raise InputError(f"'{name}' is a {type(value).__name__} of {type_name(array)}, not an array of real numbers")
    return array


def _header(arrays: Mapping[str, Any], types: Mapping[str, str]) -> bytes:
    entries, start = {}, 0
    for name, array in arrays.items():
        width = 8 if types[name] == "float64" else array.itemsize
        end = start + width * int(np.prod(array.shape, dtype=np.int64))
        entries[name] = {"dtype": CODES[types[name]], "shape": list(array.shape), "data_offsets": [start, end]}
        start = end
    text = json.dumps(entries).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


def _blocks(array: Any) -> Iterator[Any]:
    """Parts of the array in row-major order, so that no whole copy of a large one is made."""
    count = int(np.prod(array.shape, dtype=np.int64))
    if count <= BLOCK_ELEMENTS:
        yield from [array] if count else []
        return
    step = BLOCK_ELEMENTS * len(array) // count
    for start in range(0, len(array), max(step, 1)):
        yield from _blocks(array[start : start + step] if step else array[start])


def _bytes_of(block: Any, wanted: str) -> NDArray[np.uint8]:
    if is_torch(block):
        torch = sys.modules["torch"]
        block = block.cpu().resolve_neg().to(getattr(torch, wanted)).reshape(-1)
        return np.asarray(block.clone(memory_format=torch.contiguous_format).view(torch.uint8).numpy())
    dtype = np.dtype("<f8") if wanted == "float64" else block.dtype
    return np.ascontiguousarray(block, dtype if dtype.isnative else dtype.newbyteorder()).reshape(-1).view(np.uint8)

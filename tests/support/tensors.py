"""Writes tensor files from their published layouts, with the standard library alone."""
import io
import json
import struct
import zipfile

CODES = {"f2": "e", "f4": "f", "f8": "d", "u1": "B", "u2": "H", "V1": "B", "V2": "H", "f1": "B", "i4": "i", "c8": "d"}


def npy(values, shape=None, descr="<f4", fortran=False, version=1):
    shape = (len(values),) if shape is None else shape
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    data = struct.pack(f"{'>' if descr[0] == '>' else '<'}{len(values)}{CODES.get(descr[1:], 'B')}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(2 if version == 1 else 4, "little") + header + data


def archive(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as packed:
        for name, data in members.items():
            with packed.open(name, "w", force_zip64=True) as member:
                member.write(data)
    return out.getvalue()


def with_header(header, data):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(entries):
    """Each entry is (dtype, shape, bytes)."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, shape, more) in entries.items():
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [len(data), len(data) + len(more)]}
        data += more
    return with_header(header, data)


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def fp32(value):
    try:
        return struct.unpack("f", struct.pack("f", value))[0]
    except OverflowError:
        return value * float("inf")

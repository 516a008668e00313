"""actprec inputs, and --outputs."""
import ast
import math
import struct
import zipfile

from harness import Case, main

CODES = range(1 << 16)
FP16 = struct.unpack("<65536e", struct.pack("<65536H", *CODES))
BF16 = struct.unpack("<65536f", struct.pack("<65536I", *(code << 16 for code in CODES)))
E2M1 = [0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6]


def npy(descr, letter, values):
    header = repr({"descr": descr, "fortran_order": False, "shape": (len(values),)}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{len(values)}{letter}", *values)


class Outputs(Case):
    def save(self, content, name="y.npy"):
        (self.folder / name).write_bytes(content)

    def test_inputs_are_in_bit_pattern_order(self):
        for name, want in ("fp16", FP16), ("bf16", BF16), ("e2m1", E2M1):
            self.actprec(f"inputs --fmt {name} -o x.npy")
            content = (self.folder / "x.npy").read_bytes()
            start = 10 + int.from_bytes(content[8:10], "little")
            self.assertEqual((content[:8], start % 64), (b"\x93NUMPY\1\0", 0))
            self.assertEqual(ast.literal_eval(content[10:start].decode()),
                             {"descr": "<f4", "fortran_order": False, "shape": (len(want),)})
            got = struct.unpack(f"<{len(want)}f", content[start:])
            self.assertTrue(all(a.hex() == float(b).hex() for a, b in zip(got, want)))

    def test_inputs_need_one_format(self):
        self.refused("inputs -o x.npy", "--fmt")
        self.refused("inputs --fmt fp8 -o x.npy", "fp8", "several")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_inputs_are_the_identitys_outputs(self):
        for name in "e4m3", "e5m2fnuz", "e2m3", "bf16", "tf32":
            self.actprec(f"inputs --fmt {name} -o x.npy")
            row = self.row(f"--def x --fmt {name} --outputs x.npy")
            self.assertEqual((row["compute"], row["ulp"]["measured"], row["ulp"]["max"]), ("external", row["inputs"], 0))
            self.assertEqual([s["computed"] for s in row["special"]], [s["x"] for s in row["special"]])

    def test_every_kind_of_element_is_read(self):
        patterns, values = [code ^ 0x8000 for code in CODES], [-x for x in FP16]
        text = "\n".join(map(repr, values)).encode()
        for content, more in [(npy("<u2", "H", patterns), ""), (npy("|V2", "H", patterns), ""),
                              (npy("<f2", "e", values), ""), (npy("<f8", "d", values), ""), (text, ""),
                              (struct.pack("<65536H", *patterns), ""), (struct.pack("<65536f", *values), "--stored fp32")]:
            self.save(content, "y")
            row = self.row(f"--def=-x --fmt fp16 --outputs y {more}")
            self.assertEqual((row["ulp"]["measured"], row["ulp"]["max"]), (63488, 0))

    def test_doubles_are_rounded_once(self):
        self.save(npy("<f8", "d", [1 + 2**-8 + 2**-40] * 16))
        table = self.actprec("table --def x --in e2m1 --fmt bf16 --range 1:1 --outputs y.npy").stdout
        self.assertEqual(table.splitlines()[1], "1,1.0078125,1,1")

    def test_a_hardswish_that_multiplies_first_overflows(self):
        """PyTorch's does: x * 6 leaves fp32 from 2^128 / 6 on."""
        self.save(npy("<f8", "d", [math.inf if x * 6 >= 2**128 else x * min(max(x + 3, 0), 6) / 6 for x in BF16]))
        row = self.row("--fn hardswish --fmt bf16 --outputs y.npy")
        faulty = row["classes"]["spurious_nonfinite"]
        self.assertEqual((faulty["count"], faulty["ranges"]), (341, [[171 * 2.0**118, 255 * 2.0**120]]))
        self.assertClose(row["ulp"]["max"], 0.5)

    def test_one_of_several_tensors_is_picked(self):
        with zipfile.ZipFile(self.folder / "both.npz", "w") as archive:
            archive.writestr("value.npy", npy("<f4", "f", E2M1))
            archive.writestr("grad.npy", npy("<f4", "f", [1] * 16))
        self.refused("--def x --fmt e2m1 --outputs both.npz", "2 tensors", "--tensor")
        self.assertEqual(self.row("--def x --fmt e2m1 --order grad --outputs both.npz --tensor grad")["ulp"]["max"], 0)

    def test_one_file_serves_several_result_formats_if_its_elements_are_typed(self):
        self.save(npy("<f4", "f", E2M1))
        rows = self.rows("--def x --in e2m1 --fmt bf16,e4m3 --outputs y.npy")
        self.assertEqual([row["ulp"]["max"] for row in rows], [0, 0])
        self.save(npy("<u2", "H", range(16)))
        self.refused("--def x --in e2m1 --fmt bf16,fp16 --outputs y.npy", "both bf16 and fp16", "--stored")

    def test_a_file_that_does_not_fit_is_refused(self):
        self.refused("--fn relu --fmt bf16 --outputs y.npy", "--outputs", "y.npy")
        self.save(npy("<f4", "f", [0] * 24))
        self.refused("--fn relu --fmt bf16 --outputs y.npy", "24", "65536", "actprec inputs --fmt bf16")
        self.save(npy("<f4", "f", BF16))
        self.refused("--fn relu --fmt bf16,fp16 --outputs y.npy", "both bf16 and fp16")
        self.refused("--fn relu --fmt bf16 --outputs y.npy --stored fp33", "--stored", "fp33")
        self.save(npy("|u1", "B", [0] * 65536))
        self.refused("--fn relu --fmt bf16 --outputs y.npy", "8-bit")


main()

"""Every kind of tensor file reads as the same numbers in the same layout, and a bad one is refused by name."""
import json
import math
import pickle
import struct
import zipfile

from harness import Case, main
from tensors import archive, floats, fp32, npy, safetensors, with_header

VALUES = [0.0, 1.0, -0.5, 256.0, 0.015625, -7.0]
ROWS = [VALUES[:3], VALUES[3:]]
BF16 = [struct.unpack("<I", floats([v]))[0] >> 16 for v in VALUES]
E4M3 = [0x00, 0x38, 0xB0, 0x78, 0x08, 0xCE]
E5M2 = [0x00, 0x3C, 0xB8, 0x5C, 0x24, 0xC7]
CSV = "0,1,-0.5\n256.0,0.015625,-7\n"
NORM = math.sqrt(sum(v * v for v in VALUES))
# In e2m1, under block:2. As 2 x 3, only 2^-6 beside 256 is lost; on one axis, -0.5 beside 256 is lost too.
MATRIX = (6, 256, 1, 1, 0.015625 / NORM)
COLUMN = (6, 256, 1, 2, math.hypot(0.5, 0.015625) / NORM)


class Files(Case):
    def save(self, data, name="x"):
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)

    def assertReads(self, data, want=MATRIX, options=""):
        self.save(data)
        row = self.row(f"tensor x --fmt e2m1 --scaling block:2 {options}")
        self.assertEqual((row["elements"], row["amax"], row["true_zero"], row["lost"]), want[:4], data[:200])
        self.assertClose(row["relative_error"], want[4], 1e-4)

    def assertRefused(self, data, *words, options=""):
        self.save(data, "bad.file")
        self.refused(f"tensor bad.file {options}", "bad.file", *words)

    def test_npy_of_each_type_order_and_version(self):
        for descr in "<f2", "<f4", "<f8", ">f2", ">f4", ">f8":
            self.assertReads(npy(VALUES, (2, 3), descr))
        for version in 2, 3:
            self.assertReads(npy(VALUES, (2, 3), version=version))
        self.assertReads(npy([v for pair in zip(*ROWS) for v in pair], (2, 3), fortran=True))
        self.assertReads(npy(VALUES), COLUMN)

    def test_fortran_order_of_three_axes(self):
        values = [fp32(1.37**i) for i in range(30)]
        self.save(npy(values, (2, 3, 5)), "c")
        self.save(npy([values[15 * i + 5 * j + k] for k in range(5) for j in range(3) for i in range(2)], (2, 3, 5),
                      fortran=True), "f")
        c, f = (self.row(f"tensor {name} --fmt e2m1 --scaling block:3") for name in "cf")
        self.assertEqual(c | {"file": "f"}, f)

    def test_a_scalar(self):
        self.save(npy([3.0], ()))
        self.assertEqual(self.row("tensor x --fmt e4m3 --scaling mx")["amax"], 3)

    def test_bit_patterns_need_their_format(self):
        for codes, descr, stored in (BF16, "<V2", "bf16"), (BF16, "<u2", "bf16"), (E4M3, "|V1", "e4m3"), (
                E5M2, "<f1", "e5m2"):
            self.assertReads(npy(codes, (2, 3), descr), options=f"--stored {stored}")
            self.assertRefused(npy(codes, (2, 3), descr), "--stored")
        self.assertRefused(npy(BF16, descr="<u2"), "16-bit", "e4m3", options="--stored e4m3")
        self.assertRefused(npy(E4M3, descr="|u1"), "0x38", options="--stored e2m1")

    def test_raw(self):
        self.assertReads(floats(VALUES), COLUMN, "--stored fp32")
        self.assertReads(bytes(E4M3), COLUMN, "--stored e4m3")
        self.assertRefused(floats(VALUES), "--stored")
        self.assertRefused(floats(VALUES)[:-1], "23 bytes", options="--stored fp32")

    def test_archives_skip_what_is_not_floating_point(self):
        members = {"ids.npy": npy([1, 2], descr="<i4"), "fc1.npy": npy(VALUES, (2, 3))}
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            self.assertReads(archive(members, method))
        self.assertIn("skipped 'ids'", self.actprec("tensor x").stderr)

    def test_safetensors(self):
        for dtype, data in (("F32", floats(VALUES)), ("F64", struct.pack("<6d", *VALUES)),
                            ("F16", struct.pack("<6e", *VALUES)), ("BF16", struct.pack("<6H", *BF16)),
                            ("F8_E4M3", bytes(E4M3)), ("F8_E5M2", bytes(E5M2))):
            self.assertReads(safetensors({"mask": ("BOOL", [1], b"\1"), "none": ("F32", [0], b""),
                                          "x": (dtype, [2, 3], data)}))
        self.assertIn("skipped 'mask'", self.actprec("tensor x").stderr)

    def test_headers_that_safetensors_itself_loads(self):
        entry = '"x":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]}'
        for header in (r'{"__metadata__":{"a\u0000":"\u0000\\u0000"},%s}', '{"__metadata__":{"a":"1","a":"2"},%s}',
                       '{"__metadata__":null,%s}', "\n  {%s}\t ",
                       '{"e":{"dtype":"F32","shape":[0,18446744073709551615],"data_offsets":[0,0]},%s}'):
            text = (header % entry).encode()
            self.assertReads(struct.pack("<Q", len(text)) + text + floats(VALUES))

    def test_shards_and_globs(self):
        (self.folder / "m").mkdir()
        self.save(safetensors({"0.up": ("F32", [1], floats([1]))}), "m/a")
        self.save(safetensors({"1.up": ("F32", [1], floats([2])), "1.gate": ("F32", [1], floats([3]))}), "m/b")
        self.save(json.dumps({"weight_map": {"0.up": "a", "1.gate": "b", "1.up": "b"}}), "m/index")

        def found(line):
            return [(row["tensor"], row["amax"]) for row in self.rows(f"tensor {line} --fmt bf16")]
        self.assertEqual(found("m/index"), [("0.up", 1), ("1.gate", 3), ("1.up", 2)])
        self.assertEqual(found("m/index --tensor '*.UP'"), [("0.up", 1), ("1.up", 2)])
        self.assertEqual(found("m/a m/b --tensor '*gate'"), [("1.gate", 3)])
        self.refused("tensor m/a m/b --tensor down", "'down'", "1.gate")
        (self.folder / "m/b").unlink()
        self.refused("tensor m/index", "m/index", "shard b")

    def test_a_pipe_longer_than_is_kept_in_memory(self):
        self.save(npy([0.0] * 1_200_000 + [5.0]))
        (row,) = json.loads(self.shell("cat x | actprec tensor - --fmt bf16 --json").stdout)["results"]
        self.assertEqual((row["file"], row["true_zero"], row["amax"]), ("standard input", 1_200_000, 5))
        done = self.shell("TMPDIR=absent actprec tensor - < <(cat x)", status=3)
        self.assertIn("TMPDIR", done.stderr)

    def test_tables_as_people_save_them(self):
        for text in (CSV, CSV.rstrip(), CSV.replace("\n", "\r"), "\ufeff" + CSV.replace("\n", ",\r\n"),
                     CSV.encode("utf-16"), b"\xfe\xff" + CSV.encode("utf-16-be"), CSV.replace(",", "\t"),
                     CSV.replace(",", "   "), CSV.replace(",", ", "), CSV.replace(",", " | "),
                     CSV.replace("-", "\u2212"), "```csv\n" + CSV + "```\n",
                     "sep=;\n" + CSV.replace(",", ";").replace(".", ","), CSV.replace(",", " ").replace(".", ","),
                     "Layer 3,,\n,,\nch0,ch1,ch2\n" + CSV.replace("\n", "\n\n"), "# 1 2\n" + CSV + "# end",
                     '"0","1","-0,5"\n"256,0","0,015625","-7"', b"Gr\xf6\xdfe\n" + CSV.encode(),
                     ",0,1,2\n0,0,1,-0.5\n1,256,0.015625,-7\n", ",a,b,c\nr,0,1,-0.5\ns,256,0.015625,-7\n",
                     ",0,1,-0.5\n,256.0,0.015625,-7\n"):
            self.assertReads(text)

    def assertNotes(self, text, *notes, want=MATRIX):
        with self.subTest(text):
            self.assertReads(text, want)
            said = self.actprec("tensor x --fmt bf16").stderr
            for note in notes:
                self.assertIn(note, said)

    def test_indices_headers_and_text_are_skipped_with_a_note(self):
        first, second = "0.0,1.0,-0.5", "256.0,0.015625,-7.0"
        for text, *notes in (
                (f"0,1,2\n{first}\n{second}\n", "line 1", "header"),
                (f"token,0,1,2\n0,{first}\n1,{second}\n", "header", "index"),
                (f"token,a,b,c\n1,{first}\n2,{second}\n", "index"),
                (f",Unnamed: 0,a,b,c\n0,4,{first}\n1,9,{second}\n", "column 1", "column 2"),
                (f",x,x,x\n,0,1,2\ntoken,,,\n4,{first}\n9,{second}\n", "line 2", "index"),
                (f"fc1,{first}\nfc2,{second}\n", "column 1", "'fc1'"),
                (f"day,a,b,c,kind\n2024-01-01,{first},up\n2024-01-02,{second},down\n", "column 1", "column 5"),
                (f'"","V1","V2","V3"\n"1",{first}\n"2",{second}\n', "index"),
                ('"V1" "V2" "V3"\n"4" 0 1 -0.5\n"9" 256 0.015625 -7\n', "index"),
                ("     [,1]     [,2] [,3]\n[1,]    0 1.000000 -0.5\n[2,]  256 0.015625 -7.0\n", "'[1,]'"),
                ("         0         1    2\ntoken\n4      0.0  1.000000 -0.5\n9    256.0  0.015625 -7.0\n\n"
                 + "[2 rows x 3 columns]\n", "header", "index", "footer"),
                ("|    |   0 | 1 | 2 |\n|---:|---:|---:|---:|\n| 4 | 0 | 1 | -0.5 |\n| 9 | 256 | 0.015625 | -7 |\n",
                 "header", "column 1"),
                (f"Layer 3\na,b,c\n{first}\n,,\n\n{second}\n# end\n", "line 2", "2 empty rows", "1 comment"),
                (f"{first},\n{second},\n", "empty cells")):
            self.assertNotes(text, *notes)

    def test_a_series_is_one_axis(self):
        for text, note in (("0\n" + "".join(f"{v}\n" for v in VALUES), "header"),
                           ("".join(f"{i}  {v}\n" for i, v in enumerate(VALUES)), "index"),
                           ("".join(f"{7 * i}  {v}\n" for i, v in enumerate(VALUES)) + "dtype: float64", "index"),
                           ("".join(f"t{i},{v}\n" for i, v in enumerate(VALUES)), "'t0'")):
            self.assertNotes(text, note, want=COLUMN)

    def test_a_column_that_counts_in_decimals_is_data(self):
        self.save("0.0,0.5\n1.0,0.5\n2.0,0.5\n")
        self.assertEqual(self.row("tensor x --fmt bf16 --scaling none")["amax"], 2)

    def test_an_empty_cell_under_a_header_is_nan(self):
        for text, elements, missing in (("a,b\n,2.5\n0.5,\n", 4, 2), ("a,b\n2.5,\n0.5,\n", 4, 2),
                                        ('x\n""\n2.5\n""\n', 3, 2), (",0\na,\nb,2.5\n", 2, 1),
                                        ("| a | b |\n|---|---|\n| 2.5 | |\n", 2, 1)):
            self.save(text)
            row = self.row("tensor x --fmt bf16 --scaling none")
            self.assertEqual((row["elements"], row["nonfinite"], row["amax"]), (elements, missing, 2.5), text)

    def test_a_column_is_one_axis(self):
        column = "".join(f"{v}\n" for v in VALUES)
        for text in column, "x\n" + column, column.replace(".", ","), json.dumps([[v] for v in VALUES]), (
                'Layer 3\n""\n""\nx\n' + column):
            self.assertReads(text, COLUMN)

    def test_printed_arrays(self):
        for text in (json.dumps(ROWS), json.dumps([ROWS], indent=1), "\n".join(map(json.dumps, ROWS)),
                     "[[ 0.  1.\n  -0.5]\n [256. 1.5625e-02 -7.]]", f"array({ROWS}, dtype=float32)",
                     f"x = tensor({ROWS},\n  device='cuda:0', grad_fn=<AddmmBackward0>)"):
            self.assertReads(text)

    def test_nan_and_inf_are_numbers(self):
        self.save("NaN,inf\n-Infinity,2\n")
        row = self.row("tensor x --fmt bf16")
        self.assertEqual((row["elements"], row["nonfinite"], row["amax"]), (4, 3, 2))

    def test_a_doubtful_reading_is_said(self):
        for text, note in ("x\nabout 1\n2\n", "about 1"), ("1.5.\n2\n", "1.5."), ("1,5\n2,5\n", "two columns"):
            self.save(text)
            self.assertIn(note, self.actprec("tensor x").stderr)

    def test_bad_text(self):
        for text, *words in (("1,2\n3,oops\n", "line 2", "'oops'"), ("1,oops\n3,4\n", "line 1", "'oops'"),
                             ("x\nn/a\n1\n", "line 2", "'n/a'"), ("#DIV/0!\n1\n", "#DIV/0!"),
                             ("1\r\n\r\n2\r\ntotal\r\n", "line 4"), ("1,,2\n", "empty cell"),
                             ("1,2,3\n4,5\n", "line 2", "ambiguous"), ("1.5;2,5\n", "ambiguous"),
                             ("1,234\t2\n", "ambiguous"), ("1\n2,5\n", "ambiguous"),
                             ("1,2,3\n0.5,1.5,2.5\n", "line 1", "ambiguous"), ("0;1\n5;7\n", "ambiguous"),
                             ("layer3 [9.5, 0.25]\n[0.75, 0.1]\n", "layer3", "ambiguous"),
                             ("a [0.5, 1.5, 2.5]\nb [0.5, 1.5, 2.5]\n", "line 1", "ambiguous"),
                             ("a,b\n0.5,NA\n1.5,NA\n", "'NA'", "nan"), ("a;b\n0.5;12%\n1.5;7%\n", "'12%'"),
                             ("   a  ...  z\n0  0.5  ...  1.5\n1  0.5  ...  1.5\n", "not printed"),
                             ("0.5,1\n0.25,\n", "line 2"), (",kind\n0,up\n1,down\n", "no column"),
                             ("[1, 2, ..., 9]", "not printed"),
                             ("[[1, 2], [3]]", "ambiguous"), ("[[1, 2], 3]", "ambiguous"), ("[[1, 2],", "truncated"),
                             ("[1, 2] more", "'more'"), ("a,b\n", "no rows"), ("\n", "no numbers"), ("", "empty")):
            self.assertRefused(text, *words)

    def test_bad_binary_files(self):
        good, one = npy(VALUES), {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}
        stored = archive({"a.npy": good}, zipfile.ZIP_STORED)
        for data, word in ((good[:-1], "truncated"), (good[:20], "truncated"), (good + b"0", "inconsistent"),
                           (npy([], (2**40, 2**40)), "2^64"), (npy([], (2**40,)), "truncated"),
                           (npy([], (0,)), "no elements"), (npy([1.0], descr="<c8"), "complex"),
                           (npy([1], descr="<i4"), "astype"), (npy([], descr="|O"), "pickle"),
                           (b"\x93NUMPY\2\0\xff\xff\xff\xff", "100 MB"), (pickle.dumps(VALUES), "safetensors"),
                           (archive({"m/data.pkl": b"."}), "pickle"), (stored[:-30], "truncated"),
                           (stored.replace(floats([256]), floats([255])), "damaged"),
                           (with_header({"a": one}, b"123"), "truncated"), (with_header({"a": one}, b"12345"), "gap"),
                           (with_header({"a": one, "b": one}, b"1234"), "overlap"),
                           (with_header({"a": one | {"shape": [2]}}, b"1234"), "needs 8 bytes"),
                           (struct.pack("<Q", 2**60) + b'{"a":1}', "100 MB"), (b"\x1f\x8b\x08\0", "zcat")):
            self.assertRefused(data, word)
        self.refused("tensor absent.npy", "absent.npy")
        self.refused("tensor .", "folder")


main()

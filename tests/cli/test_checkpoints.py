"""FP8 tensors are read with their scales, and a file that changes while it is read gives an error."""
import json
import math
import os
import subprocess

from harness import PROGRAM, Case, main
from tensors import archive, floats, npy, safetensors

TWO = 0x40  # in e4m3


class Checkpoints(Case):
    def save(self, data, name="x"):
        (self.folder / name).write_bytes(data)

    def weight(self, shape, factors, scale_shape, suffix="_scale_inv", dtype="F32"):
        data = floats(factors) if dtype == "F32" else bytes(factors)
        return {"w" + suffix: (dtype, scale_shape, data), "w": ("F8_E4M3", shape, bytes([TWO]) * math.prod(shape))}

    def assertHolds(self, line, values):
        """Reads the tensor as the results of a kernel, which is the one way to see each element in its place."""
        lines = self.actprec(f"table --def x --in fp16 --fmt fp32 --range 0:65504 --outputs {line}").stdout.split()[2:]
        self.assertEqual([float(line.split(",")[1]) for line in lines], values[:len(lines)])
        self.assertEqual(len(lines), 0x7C00)

    def test_each_element_gets_the_factor_of_its_tile(self):
        for shape, scale_shape, tile_of in (
                ([256, 256], [], lambda row, column: 0), ([256, 256], [256], lambda row, column: row),
                ([256, 256], [256, 1], lambda row, column: row),
                ([128, 512], [1, 4], lambda row, column: column // 128),
                ([2048, 32], [16, 1], lambda row, column: row // 128),
                ([4, 64, 256], [4, 1, 2], lambda row, column: row // 64 * 2 + column // 128)):
            with self.subTest(shape=shape, scale_shape=scale_shape):
                self.save(safetensors(self.weight(shape, range(1, math.prod(scale_shape) + 1), scale_shape)))
                self.assertHolds("x", [2 * (tile_of(*divmod(i, shape[-1])) + 1) for i in range(1 << 16)])

    def test_tiles_at_the_edges_may_be_short(self):
        self.save(safetensors(self.weight([130, 129], [1, 0, 0, 8], [2, 2], "_scale")))
        row = self.row("tensor x --fmt bf16 --scaling none")
        self.assertEqual((row["tensor"], row["amax"], row["true_zero"]), ("w", 16, 128 + 2 * 128))

    def test_the_scale_is_found_in_another_shard_and_outside_the_glob(self):
        entries = self.weight([2, 2], [0.25], [1])
        for name, entry in entries.items():
            self.save(safetensors({name: entry}), f"{name}-1-of-2")
        self.save(json.dumps({"weight_map": {name: f"{name}-1-of-2" for name in entries}}).encode(), "index")
        self.save(archive({"w.npy": npy([TWO], descr="|V1"), "w_scale.npy": npy([0.25])}), "z")
        for line in "index", "index --tensor w", "z --stored e4m3 --tensor w":
            row = self.row(f"tensor {line} --fmt bf16 --scaling none")
            self.assertEqual((row["tensor"], row["amax"]), ("w", 0.5))
        self.assertIn("name the index", self.actprec("tensor w-1-of-2").stderr)

    def test_mx_scales_are_powers_of_two(self):
        self.save(safetensors(self.weight([1, 40], [127, 130], [1, 2], dtype="F8_E8M0")))
        self.assertEqual(self.row("tensor x --fmt bf16 --scaling none")["amax"], 16)

    def test_only_fp8_has_a_scale(self):
        self.save(safetensors({"w": ("F32", [1], floats([3])), "w_scale": ("F32", [1], floats([5]))}))
        self.assertEqual([row["amax"] for row in self.rows("tensor x --fmt bf16 --scaling none")], [3, 5])
        self.assertEqual(self.row("tensor x --fmt bf16 --scaling none --tensor w")["amax"], 3)

    def test_a_scale_that_cannot_be_applied_is_refused(self):
        for entries, *words in ((self.weight([4, 6], [1] * 6, [2, 3]), "[2, 3]", "[4, 6]"),
                                (self.weight([4, 6], [1] * 6, [6]), "[6]"),
                                (self.weight([4], [1], [1], dtype="I8"), "no floats"),
                                (self.weight([4], [1], []) | self.weight([4], [1], [], "_scale"), "two scales")):
            self.save(safetensors(entries))
            self.refused("tensor x", "'w", *words)

    def test_a_file_that_changes_while_it_is_read(self):
        """The program maps the first shard, and then waits for the second, which is a pipe."""
        self.save(json.dumps({"weight_map": {"a": "first", "b": "pipe"}}).encode(), "index")
        os.mkfifo(self.folder / "pipe")
        for change, word in (lambda file: file.truncate(100), "cut short"), (lambda file: file.write(b"0"), "changed"):
            self.save(safetensors({"a": ("F32", [1 << 16], bytes(1 << 18))}), "first")
            with subprocess.Popen([PROGRAM, "tensor", "index", "-o", "out"], cwd=self.folder, text=True,
                                  stderr=subprocess.PIPE) as program:
                with open(self.folder / "pipe", "wb") as pipe:
                    with open(self.folder / "first", "ab") as file:
                        change(file)
                    pipe.write(safetensors({"b": ("F32", [1], floats([1]))}))
                message = program.communicate()[1]
            self.assertEqual(program.returncode, 2, message)
            self.assertRegex(message, f"first: was .*{word}")
            self.assertEqual({path.name for path in self.folder.iterdir()}, {"index", "first", "pipe"})


main()

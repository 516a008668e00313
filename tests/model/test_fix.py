"""--fix, on networks whose outputs can be computed here. against_transformers.py runs every type's copy for real."""
import json
import resource
import signal
import struct
import subprocess
import time

from checkpoints import Block, entry, random_block, read_floats, save, tensors_of
from harness import PROGRAM, Case, main
from tensors import safetensors

MLP = "model.layers.0.mlp"


def large_block(gain=1024):
    block = random_block("llama")
    block.up, block.out = ([[gain * weight for weight in row] for row in matrix] for matrix in (block.up, block.out))
    return block


def rows_of(flat, width):
    return [flat[start:start + width] for start in range(0, len(flat), width)]


class Fix(Case):
    def setUp(self):
        super().setUp()
        self.block = large_block()
        self.tensors = tensors_of("llama", [self.block]) | {"model.embed_tokens.weight": entry([[1.0, -2, 3, 0, 5, 1]])}
        save(self.folder / "m", "llama", self.tensors, rms_norm_eps=1e-5, rope_theta=10000.0)

    def fix(self, options="", **how):
        return json.loads(self.actprec(f"model m --fix new --json {options}", **how).stdout)

    def test_the_advice_gives_the_same_network_proved_safe(self):
        advice = self.actprec("model m --fmt fp16 --fail-on unproved", status=1).stdout.partition("$ actprec ")[2].splitlines()[0]
        document = json.loads(self.actprec(f"{advice} --json --fail-on unproved").stdout)
        self.assertEqual(document["results"], self.rows("model m-fp16 --fmt fp16 --fail-on unproved"))
        new, scale = read_floats(self.folder / "m-fp16/model.safetensors"), document["fix"]["residual_scale"]
        old = read_floats(self.folder / "m/model.safetensors")
        self.assertLessEqual({name for name in new if new[name] != old[name]}, set(document["fix"]["changed"]))
        copy = Block(*(rows_of(new[f"{MLP}.{name}_proj.weight"], width) for name, width in (("gate", 6), ("down", 10), ("up", 6))),
                     vectors={"gain": new["model.layers.0.post_attention_layernorm.weight"]})
        config = json.loads((self.folder / "m-fp16/config.json").read_text())
        before = self.block.stages(old["model.embed_tokens.weight"], "silu", False, 1e-5)["out"]
        self.assertEqual(copy.stages(new["model.embed_tokens.weight"], "silu", False, config["rms_norm_eps"])["out"], scale * before)
        self.assertIsInstance(config["rope_theta"], float)
        largest = max(row["rounded_bound"] for row in document["results"] if row["stage"] == "residual")
        self.assertGreater(largest, 65504 / 2.2, "it scaled more than the bounds ask for")

    def test_a_safe_model_is_copied_with_its_tokenizer_but_no_other_weights(self):
        save(self.folder / "m", "llama", tensors_of("llama", [large_block(1)]))
        self.shell("cd m; mkdir pool onnx ../new; echo a >../vocab; ln -s ../vocab vocab.txt; touch pytorch_model.bin onnx/m.onnx pool/config.json")
        done = self.actprec("model m --fix new/ --json")
        self.assertEqual(json.loads(done.stdout)["fix"], {"residual_scale": 1, "changed": [], "weight_error": 0})
        self.assertIn("onnx and pytorch_model.bin", done.stderr)
        self.shell("cd new; cmp config.json ../m/config.json; test ! -L vocab.txt; cmp vocab.txt ../vocab; test -f pool/config.json")
        self.assertEqual(sorted(path.name for path in (self.folder / "new").iterdir()), ["config.json", "model.safetensors", "pool", "vocab.txt"])

    def test_shards_stay_and_a_tensor_is_widened_only_if_it_must_be(self):
        tiny = struct.unpack("<6e", struct.pack("<6e", *[2.0**-24] * 6))
        shards = {"a.safetensors": {"model.embed_tokens.weight": ("F16", [1, 6], struct.pack("<6e", *tiny))},
                  "b.safetensors": {name: tensor for name, tensor in self.tensors.items() if "embed" not in name}}
        (self.folder / "m/model.safetensors").unlink()
        for name, tensors in shards.items():
            (self.folder / "m" / name).write_bytes(safetensors(tensors))
        index = {"weight_map": {name: shard for shard, tensors in shards.items() for name in tensors}}
        (self.folder / "m/model.safetensors.index.json").write_text(json.dumps(index))
        document = self.fix()
        scaled = read_floats(self.folder / "new/a.safetensors")["model.embed_tokens.weight"]
        self.assertEqual(scaled, tuple(document["fix"]["residual_scale"] * value for value in tiny))
        self.assertEqual(json.loads((self.folder / "new/config.json").read_text())["dtype"], "float32")
        self.assertEqual(json.loads((self.folder / "new/model.safetensors.index.json").read_text()), index)
        self.assertEqual(document["fix"]["weight_error"], 1)
        self.assertTrue(document["summary"].startswith("bf16 is the better choice"))

    def test_what_no_scale_reaches_is_named(self):
        block = random_block("opt")
        block.out = [[1e4 * weight for weight in row] for row in block.out]
        save(self.folder / "m", "opt", tensors_of("opt", [block]))
        self.assertNotIn("--fix", self.actprec("model m --fmt fp16").stdout)
        self.assertRegex(self.fix("--fail-on unproved", status=1)["summary"], "out or residual.*epsilon is not in its config.*trial")

    def test_bad_usage_loses_nothing(self):
        self.shell("mkdir full; echo mine >full/.notes; echo mine >file")
        for options, word in (("--fix full", "empty"), ("--fix file", "empty"), ("--fix m", "empty"), ("--fix new --fmt e4m3", "16 bits"),
                              ("--fix new --fmt fp16,bf16", "one format"), ("--fix new --fn relu", "--fn")):
            self.refused(f"model m {options}", word)
        self.refused("model m --fix no/such/folder", "no/such", status=3)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["file", "full", "m"])

    def test_a_full_disk_or_a_signal_leaves_no_folder(self):
        command = [PROGRAM, "model", "m", "--fix", "new"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertEqual((done.returncode, [path.name for path in self.folder.iterdir()]), (3, ["m"]))
        save(self.folder / "m", "llama", tensors_of("llama", [large_block()] * 3000))
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as child:
            while len(list(self.folder.iterdir())) == 1:
                time.sleep(0.005)
            time.sleep(0.05)
            child.send_signal(signal.SIGTERM)
        self.assertEqual((child.returncode, [path.name for path in self.folder.iterdir()]), (-signal.SIGTERM, ["m"]))


main()

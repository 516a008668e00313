"""Finding and reading checkpoints, and refusing those that are not understood."""
import json
import math
import struct

from checkpoints import FEED_FORWARD_STAGES, LAYOUTS, Block, entry, random_block, read_floats, save, tensors_of
from harness import Case, main
from tensors import safetensors

DOWN = "model.layers.0.mlp.down_proj"
SMALL = Block(pre=[[3.0, 0, 4, 0]], up=[[0.0, 2, 0, 0]], out=[[1.0], [0], [0], [-0.5]])


class Reading(Case):
    def save(self, model_type="llama", tensors=None, where="m", **config):
        save(self.folder / where, model_type, tensors or tensors_of(model_type, [SMALL]), **config)

    def replays(self, model_type, blocks, options="", activation=None):
        """Each witness gives what the row says when the block is computed here."""
        rows = self.rows(f"model m --fmt fp16 --witness w.safetensors {options}")
        witnesses = read_floats(self.folder / "w.safetensors")
        _, usual, traits = LAYOUTS[model_type]
        rows = [row for row in rows if row["stage"] in FEED_FORWARD_STAGES]
        self.assertEqual(len(rows), len(blocks) * (6 if blocks[0].up else 4))
        for row in rows:
            witness = witnesses[f"{row['block']}.{row['stage']}"]
            reached = blocks[row["block"]].stages(witness, activation or usual, "centred" in traits)[row["stage"]]
            self.assertClose(row["reached"], reached, 2e-4)
            self.assertLessEqual(reached, row["bound"] * (1 + 1e-6))
        return rows

    def test_every_type(self):
        for model_type in LAYOUTS:
            with self.subTest(model_type):
                blocks = [random_block(model_type, seed) for seed in (1, 2)]
                self.save(model_type, tensors_of(model_type, blocks))
                self.replays(model_type, blocks)

    def test_settings_that_change_the_block(self):
        block = random_block("llama", more="biases")
        self.save("llama", tensors_of("llama", [block], more="biases"), mlp_bias=True, hidden_act="relu2")
        self.replays("llama", [block], activation="sqrelu")
        self.replays("llama", [block], "--fn reglu", activation="relu")

        block = random_block("mt5")
        for config, activation in (({"feed_forward_proj": "gated-silu"}, "silu"),
                                   ({"feed_forward_proj": "gated-gelu"}, "gelu_tanh"),
                                   ({"is_gated_act": True, "dense_act_fn": "relu"}, "relu")):
            self.save("t5", tensors_of("mt5", [block]), **config)
            self.replays("mt5", [block], activation=activation)

        block = random_block("opt")
        block.vectors = {}
        matrices = {name: tensor for name, tensor in tensors_of("opt", [block]).items() if "norm" not in name and "weight" in name}
        self.save("opt", matrices, enable_bias=False, layer_norm_elementwise_affine=False)
        self.replays("opt", [block])

    def test_other_names_of_tensors(self):
        for model_type, changes in (("bert", {"Norm.weight": "Norm.gamma", "Norm.bias": "Norm.beta"}),
                                    ("vit", {"encoder.layer": "layers", "intermediate.dense": "mlp.fc1", "attention.query": "q_proj",
                                             "attention.key": "k_proj", "attention.value": "v_proj",
                                             "attention.output.dense": "attention.o_proj", "output.dense": "mlp.fc2"})):
            block = random_block(model_type)
            tensors = tensors_of(model_type, [block])
            for old, new in changes.items():
                tensors = {name.replace(old, new): tensor for name, tensor in tensors.items()}
            self.save(model_type, tensors)
            self.replays(model_type, [block])

    def test_shards_and_other_floats_read_alike(self):
        self.save()
        wanted = self.rows("model m")
        narrow = {"F16": lambda v: struct.pack("<e", v), "BF16": lambda v: struct.pack("<f", v)[2:],
                  "F64": lambda v: struct.pack("<d", v), "F32": lambda v: struct.pack("<f", v)}
        index, tensors = {}, list(tensors_of("llama", [SMALL]).items())
        for number, (dtype, pack) in enumerate(narrow.items()):
            shard = {name: (dtype, shape, b"".join(pack(v) for (v,) in struct.iter_unpack("<f", data)))
                     for name, (_, shape, data) in tensors[number::4]}
            index |= dict.fromkeys(shard, f"model-0000{number + 1}-of-00004.safetensors")
            (self.folder / f"m/model-0000{number + 1}-of-00004.safetensors").write_bytes(safetensors(shard))
        (self.folder / "m/model.safetensors").unlink()
        (self.folder / "m/model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
        for path in ("m", "m/", "m/config.json", "m/model.safetensors.index.json", "m/model-00002-of-00004.safetensors"):
            self.assertEqual(self.rows("model --threads 1", path), wanted, path)
        (self.folder / "m/model-00003-of-00004.safetensors").unlink()
        self.refused("model m", "model-00003-of-00004.safetensors")

    def test_a_named_file_is_the_one_that_is_read(self):
        self.save()
        doubled = Block(pre=[[6.0, 0, 8, 0]], up=SMALL.up, out=SMALL.out)
        (self.folder / "m/tuned.safetensors").write_bytes(safetensors(tensors_of("llama", [doubled])))
        bounds = {row["stage"]: row["bound"] for row in self.rows("model m/tuned.safetensors --fmt fp16 --quick")}
        self.assertClose(bounds["pre"], 20, 1e-6)
        (self.folder / "m/pytorch_model.bin").write_text("")
        self.refused("model m/pytorch_model.bin", "safetensors")

    def test_the_cache(self):
        self.environment = {k: v for k, v in self.environment.items() if not k.startswith(("HF_", "HUGGINGFACE_", "XDG_"))}
        repository = "home/.cache/huggingface/hub/models--some--model"
        self.save(where=f"{repository}/snapshots/abc123")
        self.save("mamba", tensors_of("llama", [SMALL]), where=f"{repository}/snapshots/0ld")
        self.shell(f"mkdir {repository}/refs; printf abc123 > {repository}/refs/main")
        home, hub = str(self.folder / "home"), "home/.cache/huggingface/hub"
        for env in ({"HOME": home}, {"XDG_CACHE_HOME": "home/.cache"}, {"HOME": home, "HF_HOME": "~/.cache/huggingface"},
                    {"HF_HOME": "elsewhere", "HF_HUB_CACHE": hub}, {"HUGGINGFACE_HUB_CACHE": hub}):
            self.assertEqual(self.rows("model some/model --quick", env=env)[0]["bound"], 4)
        self.environment["HF_HUB_CACHE"] = hub
        self.assertEqual(self.refused("model other/model", "hf download other/model", hub).count("--include"), 1)
        self.refused("model ./other/model", "No such file")
        self.shell(f"rm {repository}/snapshots/abc123/model.safetensors")
        self.refused("model some/model", "model.safetensors", "hf download some/model")

    def test_settings_that_are_not_understood(self):
        for model_type, config, word in (
                ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
                ("llama", {"rope_scaling": {"rope_type": "spiral"}}, "spiral"),
                ("llama", {"num_attention_heads": 4}, "num_attention_heads"),
                ("llama", {"architectures": ["LlamaForCausalLM"]}, "lm_head.weight"),
                ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type"),
                ("llama", {"per_layer_config": {"0": {}}}, "per_layer_config"),
                ("llama", {"hidden_act": "brand_new"}, "brand_new"),
                ("llama", {"hidden_act": "swiglu"}, "swiglu"),
                ("llama", {"hidden_act": "prelu"}, "learnt"),
                ("llama", {"hidden_act": {"name": "silu"}}, "hidden_act"),
                ("llama", {"hidden_size": "6"}, "hidden_size"),
                ("llama", {"hidden_size": 7}, "7]"),
                ("llama", {"intermediate_size": 11}, "[6, 10]"),
                ("llama", {"rms_norm_eps": -1}, "rms_norm_eps"),
                ("llama", {"mlp_bias": True}, "down_proj.bias"),
                ("llama", {"num_hidden_layers": 3}, "model.layers.2."),
                ("llama", {"num_hidden_layers": 1}, "model.layers.1"),
                ("opt", {"do_layer_norm_before": False}, "do_layer_norm_before"),
                ("opt", {"enable_bias": False}, "_proj.bias"),
                ("bert", {"add_cross_attention": True}, "add_cross_attention"),
                ("t5", {"feed_forward_proj": "gated-gelu"}, "DenseReluDense.wi")):
            with self.subTest(config):
                self.save(model_type, tensors_of(model_type, [random_block(model_type)] * 2), **config)
                self.refused("model m", word)
        for model_type, word in (("mamba", "actprec.trial"), (None, "model_type"), ("gpt2", "h.0")):
            self.save(model_type, tensors_of("llama", [SMALL]))
            self.refused("model m", word)

    def test_tensors_that_are_not_understood(self):
        tensors = tensors_of("llama", [SMALL])
        for name, tensor, word in ((f"{DOWN}.weight", ("I8", [4, 1], bytes(4)), "quantised"),
                                   (f"{DOWN}.weight", ("F8_E4M3", [4, 1], bytes(4)), "quantised"),
                                   (f"{DOWN}.qweight", ("I32", [1], bytes(4)), "quantised"),
                                   (f"{DOWN}.weight", entry([[1.0], [math.nan], [0], [0]]), "nan"),
                                   (f"{DOWN}.weight", entry([[1.0], [0], [0], [-math.inf]]), "-inf"),
                                   (f"{DOWN}.weight", entry([1.0] * 4), "matrix"),
                                   (f"{DOWN}.bias", entry([1.0] * 4), "no part"),
                                   (f"{DOWN}.lora_A.weight", entry([[1.0]]), "Adapters"),
                                   ("model.layers.0.mlp.experts.0.w1.weight", entry([[1.0]]), "experts"),
                                   ("model.layers.0.post_attention_layernorm.bias", entry([1.0] * 4), "no part")):
            with self.subTest(name):
                self.save(tensors=tensors | {name: tensor})
                self.refused("model m --quick", name, word)
        self.save(tensors=tensors | {f"ema.{name}": tensor for name, tensor in tensors.items()})
        self.refused("model m", "two models", "ema.")

    def test_folders_that_are_not_checkpoints(self):
        self.refused("model", "one checkpoint")
        self.refused("model .", "config.json")
        self.save()
        self.shell("cp -r m a; echo {} > a/adapter_config.json; cp -r m p; mv p/model.safetensors p/pytorch_model.bin;"
                   "cp -r m t; truncate -s -3 t/model.safetensors; cp -r m j; echo '{' > j/config.json")
        for folder, word in (("a", "adapter"), ("p", "pickle"), ("t", "truncated"), ("j", "JSON")):
            self.refused(f"model {folder}", word)

    def test_what_transformers_ignores_is_ignored(self):
        self.save()
        wanted = self.rows("model m")
        self.save(tensors=tensors_of("llama", [SMALL]) | {"model.layers.0.attention.masked_bias": entry([-math.inf])})
        config = (self.folder / "m/config.json").read_text()
        more = '{"a": [Infinity, -Infinity, NaN, 1e999, 100000000000000000000], "a": "NaN \\\\", '
        (self.folder / "m/config.json").write_text(more + config[1:])
        self.assertEqual(self.rows("model m"), wanted)

    def test_custom_code_is_noted(self):
        self.save(auto_map={"AutoModel": "modeling.Model"})
        self.assertIn("auto_map", self.actprec("model m --quick").stderr)


main()

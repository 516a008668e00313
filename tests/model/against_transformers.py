"""Checks each model type's row, and its fixed copy, against transformers' own code. It needs PyTorch."""
import copy
import json
import re
import shutil

import torch
import transformers
from harness import Case, main
from real_runs import SIGNAL, can_replay, largest_values, outputs_of, replay
from safetensors.torch import load_file, save_file

SIZES = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2, "vocab_size": 8, "pad_token_id": 0,
         "bos_token_id": 1, "eos_token_id": 1}
DENSE = {"intermediate_size": 24}
DECODER = DENSE | {"num_key_value_heads": 1, "head_dim": 8}
T5 = {"d_ff": 24, "d_kv": 8, "num_layers": 2, "num_decoder_layers": 1, "decoder_start_token_id": 0}
WHISPER = {"decoder_attention_heads": 4, "decoder_layers": 1, "encoder_ffn_dim": 24, "decoder_ffn_dim": 20, "num_mel_bins": 3,
           "max_source_positions": 4, "decoder_start_token_id": 1, "suppress_tokens": None, "begin_suppress_tokens": None}
EXPERTS = DECODER | {"num_local_experts": 3, "num_experts_per_tok": 2}
NEMOTRON_H = DECODER | {"layers_block_type": ["full_attention", "mlp", "moe"], "n_routed_experts": 3, "moe_intermediate_size": 8,
                        "moe_shared_expert_intermediate_size": 20, "routed_scaling_factor": 2.5}
YARN = {"rope_parameters": {"rope_type": "yarn", "factor": 1e3, "rope_theta": 1e4, "original_max_position_embeddings": 4}}
VISION = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "image_size": 4, "patch_size": 2}
TYPES = [
    ("gpt2", "CausalLM", {}),
    ("gpt_neox", "CausalLM", DENSE),
    ("opt", "CausalLM", {"ffn_dim": 24}),
    ("bert", "MaskedLM", DENSE),
    ("roberta", "SequenceClassification", DENSE | {"layer_norm_eps": 1e-5}),
    ("xlm-roberta", "MaskedLM", DENSE),
    ("distilbert", "MaskedLM", {"hidden_dim": 24}),
    ("vit", "ImageClassification", DENSE | {"image_size": 4, "patch_size": 2}),
    ("whisper", "SpeechSeq2Seq", WHISPER),
    ("t5", "Seq2SeqLM", T5),
    ("mt5", "Seq2SeqLM", T5),
    *((name, "CausalLM", DECODER) for name in "llama mistral qwen2 qwen3 phi3 gemma gemma2 gemma3_text nemotron arcee nanochat".split()),
    ("gemma3", "ImageTextToText", {"text_config": SIZES | DECODER, "vision_config": VISION, "mm_tokens_per_image": 4}),
    ("persimmon", "CausalLM", DENSE),
    ("nemotron_h", "CausalLM", NEMOTRON_H),
    ("mixtral", "CausalLM", EXPERTS),
    ("qwen3_moe", "CausalLM", EXPERTS | {"moe_intermediate_size": 8, "mlp_only_layers": [1]}),
    ("gpt_oss", "CausalLM", EXPERTS),
]
SETTINGS = [
    ("gpt2", "", {"n_inner": 16, "activation_function": "relu", "layer_norm_epsilon": 0.1}),
    ("gpt2", "SequenceClassification", {}),
    ("gpt_neox", "", DENSE | {"use_parallel_residual": False, "hidden_act": "gelu_fast", "attention_bias": False}),
    ("opt", "", {"ffn_dim": 24, "enable_bias": False, "layer_norm_elementwise_affine": False}),
    ("bert", "", DENSE),
    ("bert", "PreTraining", DENSE),
    ("bert", "SequenceClassification", DENSE),
    ("bert", "QuestionAnswering", DENSE),
    ("distilbert", "SequenceClassification", {"hidden_dim": 24}),
    ("vit", "", DENSE | {"image_size": 4, "patch_size": 2, "qkv_bias": False}),
    ("t5", "", T5 | {"feed_forward_proj": "gated-silu"}),
    ("t5", "TextEncoding", T5),
    ("llama", "CausalLM", DECODER | YARN | {"mlp_bias": True, "attention_bias": True, "tie_word_embeddings": True, "rms_norm_eps": 0.1}),
    ("gemma2", "", DECODER | {"query_pre_attn_scalar": 1}),
    ("persimmon", "", DENSE | {"qk_layernorm": False}),
]
LARGE = 2.0**17


def class_of(head):
    return getattr(transformers, f"AutoModelFor{head}" if head else "AutoModel")


def random_model(model_type, head, settings):
    torch.manual_seed(0)
    sizes = {} if model_type == "gemma3" else SIZES
    config = transformers.AutoConfig.for_model(model_type, **copy.deepcopy(sizes | settings))
    model = class_of(head).from_config(config, attn_implementation="eager").eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return model


def options_for(model):
    return f"--range=-{SIGNAL}:{SIGNAL}" if model.config.model_type in ("vit", "whisper") else ""


def is_finite_in_fp16(model):
    """transformers' T5 clamps infinities, so the outputs alone would not tell."""
    narrow, finite = copy.deepcopy(model).half(), []
    for module in narrow.modules():
        module.register_forward_hook(lambda _, __, result: finite.append(not torch.is_tensor(result) or bool(result.isfinite().all())))
    return all(bool(output.isfinite().all()) for output in outputs_of(narrow)) and all(finite)


class Transformers(Case):
    def save(self, model, **how):
        shutil.rmtree(self.folder / "m", ignore_errors=True)
        model.save_pretrained(self.folder / "m", **how)

    def check_bounds(self, model, **how):
        self.save(model, **how)
        rows = self.rows(f"model m --fmt fp16 --witness w.safetensors {options_for(model)}")
        witnesses, values = load_file(self.folder / "w.safetensors"), largest_values(model)
        modules = dict(model.named_modules())
        for row in rows:
            with self.subTest(block=row["block"], stage=row["stage"]):
                self.assertIn(row["loaded_module"], modules)
                if can_replay(rows, row):
                    magnitude = replay(model, rows, row, witnesses[f"{row['block']}.{row['stage']}"])
                    self.assertClose(magnitude, row["reached"], 3e-4)
                    self.assertLessEqual(magnitude, row["bound"] * (1 + 1e-5))
        # Whatever a module computes lies under the bound of a stage in it, of its input, or of the block around it.
        for name, amax in values.items():
            module = re.sub(r"/.*|\.input$", "", name)
            if re.search(r"norm|ln_|act|rotary", name, re.I) and module != name or re.search("rotary|histc", name):
                continue
            block = re.match(r".*?\.\d+|\d+|", module)[0]
            near = [float(row["bound"]) for row in rows if row["loaded_module"].startswith(block)]
            own = [float(row["bound"]) for row in rows if row["loaded_module"] == name and row["stage"] != "weights"]
            self.assertLessEqual(amax, max(own if own and not list(modules[name].children()) and "experts" not in name else near) * (1 + 1e-5), name)

    def check_fix(self, model, head):
        """Returns whether the copy is proved safe."""
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        document = json.loads(self.actprec(f"model m --fix new --json {options_for(model)}").stdout)
        fixed, loading = class_of(head).from_pretrained(self.folder / "new", attn_implementation="eager", output_loading_info=True)
        self.assertFalse(loading["missing_keys"])
        # One plus a small gain is stored badly even in fp32, and the report then says that bf16 is better.
        tolerance = 1e-5 if float(document["fix"]["weight_error"]) <= 2**-8 else 1e-1
        for before, after in zip(outputs_of(model), outputs_of(fixed), strict=True):
            self.assertLessEqual((before - after).abs().max(), tolerance * before.abs().max())
        at_risk = {row["stage"] for row in document["results"] if row["verdict"] != "safe"} - {"vision"}
        self.assertTrue(at_risk or is_finite_in_fp16(fixed))
        for stage in at_risk:
            self.assertIn(stage.removeprefix("cross_"), document["summary"].partition("This is about")[2])
        return not at_risk

    def test_every_type_stays_within_its_bounds(self):
        for model_type, head, settings in TYPES + SETTINGS:
            with self.subTest(model_type, head=head):
                self.check_bounds(random_model(model_type, head, settings))

    def test_the_names_of_loaded_models_are_read_too(self):
        for model_type, head, settings in TYPES:
            if model_type in ("vit", "mixtral", "qwen3_moe", "nemotron_h", "gemma3", "gpt_neox"):
                with self.subTest(model_type):
                    self.check_bounds(random_model(model_type, head, settings), save_original_format=False, max_shard_size=4000)

    def test_an_overflow_in_any_kind_of_tensor_is_never_called_safe(self):
        for model_type, head, settings in TYPES:
            model, overflowed = random_model(model_type, head, settings), 0
            self.save(model)
            kinds = {re.sub(r"\.\d+\.", ".#.", name, count=1): parameter for name, parameter in model.named_parameters() if "vision" not in name}
            for name, parameter in kinds.items():
                original = parameter.data.clone()
                # The weights themselves still fit, so it is a stage that has to show the overflow.
                parameter.data *= 6e4 / original.abs().max()
                if not is_finite_in_fp16(model):
                    overflowed += 1
                    self.save(model)
                    rows = self.rows(f"model m --fmt fp16 --quick {options_for(model)}")
                    self.assertTrue(any(row["verdict"] != "safe" for row in rows if row["stage"] != "vision"), (model_type, name))
                parameter.data = original
            self.assertGreater(overflowed, 3, model_type)

    def test_every_types_copy_is_the_same_network_and_fits(self):
        fixed_streams = "opt distilbert whisper nanochat".split()
        for model_type, head, settings in TYPES + SETTINGS:
            last_matrices = r"(c_proj|dense_4h_to_h|fc2|output.dense|lin2|\.wo|down_proj|post_feedforward_layernorm)(.weight)?$"
            values = r"\.(value|v_proj|v_lin|v).(weight|bias)$"
            for pattern, undone in (last_matrices, None), (values, r"(o_proj|out_proj|out_lin|\.o|attention.output.dense).weight$"):
                with self.subTest(model_type, head=head, pattern=pattern[:9]):
                    model = random_model(model_type, head, settings)
                    chosen = [parameter for name, parameter in model.named_parameters() if re.search(pattern, name) and "vision" not in name]
                    if not chosen:
                        continue
                    for parameter in chosen:
                        parameter.data *= LARGE if undone else 2.0**16
                    for name, parameter in model.named_parameters():
                        parameter.data /= LARGE if undone and re.search(undone, name) and "classifier" not in name else 1
                    self.save(model)
                    self.assertFalse(is_finite_in_fp16(model))
                    self.assertEqual(self.check_fix(model, head), bool(undone) or model_type not in fixed_streams)

    def test_a_head_is_untied_when_its_normalisation_cannot_undo_the_scale(self):
        for model_type, head, settings in TYPES[0], ("t5", "Seq2SeqLM", T5 | {"hidden_size": 12}):
            model = random_model(model_type, head, settings)
            for name, parameter in model.named_parameters():
                parameter.data *= 2.0**16 if re.search(r"c_proj|\.wo", name) else 2.0**12 if re.search("ln_f|decoder.final", name) else 1
            self.save(model, max_shard_size=4000)
            self.assertTrue(self.check_fix(model, head))
            self.assertFalse(json.loads((self.folder / "new/config.json").read_text())["tie_word_embeddings"])

    def test_a_normalisations_gain_and_q_give_way_too(self):
        model = random_model("llama", "CausalLM", DECODER)
        layer = model.model.layers[0]
        for module, factor in ((layer.input_layernorm, LARGE), (layer.self_attn.k_proj, LARGE**-2), (layer.self_attn.v_proj, 1 / LARGE),
                               (model.model.norm, LARGE), (model.lm_head, 1 / LARGE)):
            module.weight.data *= factor
        self.save(model)
        self.assertTrue(self.check_fix(model, "CausalLM"))

    def test_a_mamba_layer_and_cross_attention_to_nothing_are_open(self):
        mamba = NEMOTRON_H | {"layers_block_type": ["linear_attention", "mlp"], "mamba_num_heads": 4, "mamba_head_dim": 8, "n_groups": 1}
        for model_type, settings, stage in ("nemotron_h", mamba, "mamba"), ("gpt2", {"add_cross_attention": True}, "cross_out"):
            self.save(random_model(model_type, "CausalLM", settings))
            self.assertEqual({row["stage"] for row in self.rows("model m") if row["bound"] == "inf"}, {stage, "residual"})

    def test_a_tensor_that_transformers_loads_is_never_passed_over(self):
        self.save(random_model("whisper", "AudioClassification", WHISPER))
        self.refused("model m", "no part", "actprec.watch")
        self.save(random_model("llama", "CausalLM", DECODER))
        tensors = load_file(self.folder / "m/model.safetensors")
        for name in tensors:
            save_file({key: value for key, value in tensors.items() if key != name}, self.folder / "m/model.safetensors")
            self.refused("model m", name)

    def test_every_activation_is_right_or_refused(self):
        refused = set()
        for name in transformers.activations.ACT2CLS:
            model = random_model("llama", "", DECODER | {"hidden_act": name, "num_hidden_layers": 1})
            self.save(model)
            try:
                self.actprec("model m --quick")
            except AssertionError:
                self.assertRegex(self.refused("model m"), f"{name}|learnt")
                refused.add(name)
                continue
            self.check_bounds(model)
            # No step of it gives an infinity or a NaN of its own, at any input that can be called safe.
            for dtype in torch.float16, torch.bfloat16:
                x = torch.arange(1 << 16).to(torch.int16).view(dtype)
                x, function = x[x.abs() <= torch.finfo(torch.float32).max / 8], transformers.activations.ACT2FN[name]
                x = x[x.isfinite()]
                fits = function(x.double()).abs() <= 0.99 * torch.finfo(dtype).max
                self.assertTrue(function(x)[fits].isfinite().all(), (name, dtype))
        self.assertFalse(refused & {"gelu", "gelu_new", "gelu_pytorch_tanh", "quick_gelu", "relu", "relu2", "silu"})
        self.assertLessEqual({"prelu", "xielu"}, refused)


transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
main()

"""Checks each model type's row against transformers' own modules, on small random checkpoints. It needs PyTorch."""
import torch
import transformers
from harness import Case, main
from replay import replay
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForSeq2SeqLM

SIZES = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2, "vocab_size": 8, "pad_token_id": 0}
DECODER = {"intermediate_size": 24, "num_key_value_heads": 2, "head_dim": 8}
T5 = {"d_ff": 24, "d_kv": 8, "num_layers": 2, "num_decoder_layers": 1}
MODELS = [
    ("gpt2", AutoModelForCausalLM, {}),
    ("gpt2", AutoModel, {"n_inner": 16, "add_cross_attention": True, "activation_function": "relu"}),
    ("gpt_neox", AutoModelForCausalLM, {"intermediate_size": 24}),
    ("gpt_neox", AutoModel, {"intermediate_size": 24, "use_parallel_residual": False, "hidden_act": "gelu_fast"}),
    ("opt", AutoModelForCausalLM, {"ffn_dim": 24}),
    ("opt", AutoModel, {"ffn_dim": 24, "enable_bias": False, "layer_norm_elementwise_affine": False}),
    ("bert", AutoModel, {"intermediate_size": 24}),
    ("roberta", transformers.AutoModelForMaskedLM, {"intermediate_size": 24}),
    ("vit", transformers.AutoModelForImageClassification, {"intermediate_size": 24, "image_size": 4, "patch_size": 2}),
    ("t5", AutoModelForSeq2SeqLM, T5),
    ("t5", AutoModel, T5 | {"feed_forward_proj": "gated-silu"}),
    ("mt5", AutoModelForSeq2SeqLM, T5),
    ("llama", AutoModel, DECODER | {"mlp_bias": True, "rms_norm_eps": 0.1}),
    ("nemotron", AutoModel, DECODER | {"mlp_bias": True}),
    *((name, AutoModelForCausalLM, DECODER)
      for name in ("llama", "mistral", "qwen2", "qwen3", "phi3", "gemma", "gemma2", "gemma3_text", "nemotron")),
]


class Transformers(Case):
    def check(self, model_type, head, settings):
        torch.manual_seed(0)
        model = head.from_config(AutoConfig.for_model(model_type, **SIZES | settings))
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, std=0.5)
        model.save_pretrained(self.folder / "m")
        rows = self.rows("model m --fmt fp16 --witness w.safetensors")
        witnesses = load_file(self.folder / "w.safetensors")
        for row, magnitude in zip(rows, replay(model, rows, witnesses), strict=True):
            self.assertClose(magnitude, row["reached"], 3e-4)
            self.assertLessEqual(magnitude, row["bound"] * (1 + 1e-5))

    def test_every_type(self):
        for model_type, head, settings in MODELS:
            with self.subTest(model_type, **settings):
                self.check(model_type, head, settings)

    def test_every_activation_is_right_or_refused(self):
        refused = set()
        for name in transformers.activations.ACT2CLS:
            try:
                self.check("llama", AutoModel, DECODER | {"hidden_act": name})
            except AssertionError:
                self.assertRegex(self.refused("model m"), f"{name}|learnt")
                refused.add(name)
        self.assertFalse(refused & {"gelu", "gelu_new", "gelu_pytorch_tanh", "quick_gelu", "relu", "relu2", "silu"})
        self.assertLessEqual({"prelu", "xielu"}, refused)


transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
main()

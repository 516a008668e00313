"""Writes small checkpoints under the names that transformers uses, and computes their blocks in plain Python."""
import json
import math
import random
import re
import struct
from dataclasses import dataclass, field

from tensors import floats, fp32, safetensors

LLAMA = ("model.layers.{}.", "post_attention_layernorm", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj")
GEMMA2 = (LLAMA[0], "pre_feedforward_layernorm", *LLAMA[2:])
BERT = ("encoder.layer.{}.", "attention.output.LayerNorm", "intermediate.dense", None, "output.dense")
T5 = "encoder.block.{}.layer.1.", "layer_norm"

# The modules of the normalisation and the three matrices, the usual activation, and the type's traits.
LAYOUTS = {
    "gpt2": (("transformer.h.{}.", "ln_2", "mlp.c_fc", None, "mlp.c_proj"), "gelu_tanh", "centred biases transposed"),
    "opt": (("model.decoder.layers.{}.", "final_layer_norm", "fc1", None, "fc2"), "relu", "centred biases"),
    "bert": (BERT, "gelu", "centred biases"),
    "vit": (("vit." + BERT[0], "layernorm_after", *BERT[2:]), "gelu", "centred biases"),
    "t5": ((*T5, "DenseReluDense.wi", None, "DenseReluDense.wo"), "relu", ""),
    "mt5": ((*T5, "DenseReluDense.wi_0", "DenseReluDense.wi_1", "DenseReluDense.wo"), "gelu_tanh", ""),
    "llama": (LLAMA, "silu", ""),
    "phi3": ((*LLAMA[:2], "mlp.gate_up_proj", "mlp.gate_up_proj", "mlp.down_proj"), "silu", "fused"),
    "gemma2": (GEMMA2, "gelu_tanh", "one_plus"),
    "nemotron": ((*LLAMA[:2], "mlp.up_proj", None, "mlp.down_proj"), "sqrelu", "centred one_plus"),
}
SELF_ATTN = "input_layernorm self_attn.q_proj* self_attn.k_proj* self_attn.v_proj* self_attn.o_proj*"
DECODER_ENDS = "model.embed_tokens* model.norm"
T5_REST = (" ".join(f"../layer.0.{name}" for name in ("layer_norm", *(f"SelfAttention.{letter}*" for letter in "qkvo"))),
           "shared* encoder.final_layer_norm encoder.block.0.layer.0.SelfAttention.relative_attention_bias|")
# The other modules of a block, and those outside the blocks. A * marks a matrix, + one with a bias, 3 one that packs q, k
# and v, and | a column; the rest are normalisations.
REST = {
    "gpt2": ("ln_1 attn.c_attn3+ attn.c_proj+", "transformer.wte* transformer.wpe* transformer.ln_f"),
    "opt": ("self_attn_layer_norm self_attn.q_proj+ self_attn.k_proj+ self_attn.v_proj+ self_attn.out_proj+",
            "model.decoder.embed_tokens* model.decoder.embed_positions* model.decoder.final_layer_norm"),
    "bert": ("output.LayerNorm attention.self.query+ attention.self.key+ attention.self.value+ attention.output.dense+",
             "embeddings.word_embeddings* embeddings.position_embeddings* embeddings.token_type_embeddings* embeddings.LayerNorm"),
    "vit": ("layernorm_before attention.attention.query+ attention.attention.key+ attention.attention.value+ attention.output.dense+",
            "vit.embeddings.cls_token* vit.embeddings.position_embeddings* vit.embeddings.patch_embeddings.projection+ vit.layernorm"),
    "t5": T5_REST,
    "mt5": T5_REST,
    "llama": (SELF_ATTN, DECODER_ENDS),
    "phi3": ("input_layernorm self_attn.qkv_proj3* self_attn.o_proj*", DECODER_ENDS),
    "gemma2": (f"{SELF_ATTN} post_attention_layernorm post_feedforward_layernorm", DECODER_ENDS),
    "nemotron": (SELF_ATTN, DECODER_ENDS),
}
FEED_FORWARD_STAGES = "norm", "pre", "up", "act", "product", "out"
ACTIVATIONS = {
    "relu": lambda x: max(x, 0),
    "sqrelu": lambda x: max(x, 0) ** 2,
    "silu": lambda x: x * (1 + math.tanh(x / 2)) / 2,
    "gelu": lambda x: x * math.erfc(-x / math.sqrt(2)) / 2,
    "gelu_tanh": lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
}


def affine(matrix, bias, vector):
    return [b + sum(w * v for w, v in zip(row, vector, strict=True)) for row, b in zip(matrix, bias, strict=True)]


@dataclass
class Block:
    """The matrices are lists of rows, output by input. Vectors that are left out are neutral."""
    pre: list
    out: list
    up: list = None
    vectors: dict = field(default_factory=dict)

    def vector(self, name):
        length = len(self.pre) if name in ("pre", "up") else len(self.out)
        return self.vectors.get(name, [float(name == "gain")] * length)

    def stages(self, x, activation, centred, epsilon=1e-6):
        z = [v - centred * sum(x) / len(x) for v in x]
        deviation = math.sqrt(sum(v * v for v in z) / len(z) + epsilon)
        n = [g * v / deviation + b for g, v, b in zip(self.vector("gain"), z, self.vector("shift"), strict=True)]
        values = {"norm": n, "pre": affine(self.pre, self.vector("pre"), n)}
        hidden = values["act"] = [ACTIVATIONS[activation](a) for a in values["pre"]]
        if self.up:
            values["up"] = affine(self.up, self.vector("up"), n)
            hidden = values["product"] = [f * u for f, u in zip(hidden, values["up"], strict=True)]
        values["out"] = affine(self.out, self.vector("out"), hidden)
        return {stage: max(map(abs, elements)) for stage, elements in values.items()}


def random_block(model_type, seed=0, width=6, units=10, more=""):
    modules, _, traits = LAYOUTS[model_type]
    generator = random.Random(seed)

    def matrix(rows, columns):
        return [[fp32(generator.gauss(0, 1)) for _ in range(columns)] for _ in range(rows)]

    lengths = {"gain": width}
    lengths |= {"shift": width} if "centred" in traits else {}
    lengths |= {"pre": units, "up": units, "out": width} if "biases" in traits + more else {}
    return Block(matrix(units, width), matrix(width, units), modules[3] and matrix(units, width),
                 {name: matrix(1, length)[0] for name, length in lengths.items()})


def entry(values):
    if isinstance(values[0], list):
        return "F32", [len(values), len(values[0])], floats([v for row in values for v in row])
    return "F32", [len(values)], floats(values)


def neutral_tensors(prefix, modules, width, traits):
    """Matrices of zeros, and normalisations with a gain of 1."""
    tensors = {}
    for module in modules.split():
        name = re.sub(r"layer\.1\.\.\./", "", prefix + re.sub(r"3?[*+|]$", "", module))
        outputs = 3 * width if module[-2] == "3" else width
        if module[-1] in "*+|":
            rows, columns = (width, outputs) if "transposed" in traits else (outputs, 1 if module[-1] == "|" else width)
            tensors[f"{name}.weight"] = entry([[0.0] * columns] * rows)
        else:
            tensors[f"{name}.weight"] = entry([float("one_plus" not in traits)] * width)
        if module[-1] == "+" or (module[-1] not in "*|" and "centred" in traits):
            tensors[f"{name}.bias"] = entry([0.0] * outputs)
    return tensors


def tensors_of(model_type, blocks, more=""):
    """A whole network of one head, in which only the feed-forward blocks do anything."""
    (start, norm, *modules), _, traits = LAYOUTS[model_type]
    width = len(blocks[0].out)
    tensors = neutral_tensors("", REST[model_type][1], width, traits)
    for number, block in enumerate(blocks):
        prefix = start.format(number)
        tensors |= neutral_tensors(prefix, REST[model_type][0], width, traits)
        tensors[f"{prefix}{norm}.weight"] = entry([g - ("one_plus" in traits) for g in block.vector("gain")])
        if "centred" in traits:
            tensors[f"{prefix}{norm}.bias"] = entry(block.vector("shift"))
        for module, name in zip(modules, ("pre", "up", "out"), strict=True):
            if module is None:
                continue
            matrix = block.pre + block.up if "fused" in traits and name != "out" else getattr(block, name)
            stored = [list(column) for column in zip(*matrix, strict=True)] if "transposed" in traits else matrix
            tensors[f"{prefix}{module}.weight"] = entry(stored)
            if "biases" in traits + more:
                tensors[f"{prefix}{module}.bias"] = entry(block.vector(name))
    return tensors


def save(folder, model_type, tensors, **config):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"model_type": model_type, "num_attention_heads": 1} | config))
    (folder / "model.safetensors").write_bytes(safetensors(tensors))


def read_floats(path):
    """The fp32 tensors of a file, each as a flat tuple."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {name: struct.unpack_from(f"<{math.prod(info['shape'])}f", data, start + info["data_offsets"][0])
            for name, info in json.loads(data[8:start]).items() if info.get("dtype") == "F32"}

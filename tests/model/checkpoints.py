"""Writes small checkpoints under the names that transformers uses, and computes their blocks in plain Python."""
import json
import math
import random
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
    "gpt_neox": (("gpt_neox.layers.{}.", LLAMA[1], "mlp.dense_h_to_4h", None, "mlp.dense_4h_to_h"), "gelu", "centred biases"),
    "opt": (("model.decoder.layers.{}.", "final_layer_norm", "fc1", None, "fc2"), "relu", "centred biases"),
    "bert": (BERT, "gelu", "centred biases"),
    "roberta": (("roberta." + BERT[0], *BERT[1:]), "gelu", "centred biases"),
    "vit": (("vit." + BERT[0], "layernorm_after", *BERT[2:]), "gelu", "centred biases"),
    "t5": ((*T5, "DenseReluDense.wi", None, "DenseReluDense.wo"), "relu", ""),
    "mt5": ((*T5, "DenseReluDense.wi_0", "DenseReluDense.wi_1", "DenseReluDense.wo"), "gelu_tanh", ""),
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), (LLAMA, "silu", "")),
    "phi3": ((*LLAMA[:2], "mlp.gate_up_proj", "mlp.gate_up_proj", "mlp.down_proj"), "silu", "fused"),
    "gemma": (LLAMA, "gelu_tanh", "one_plus"),
    **dict.fromkeys(("gemma2", "gemma3_text"), (GEMMA2, "gelu_tanh", "one_plus")),
    "nemotron": ((*LLAMA[:2], "mlp.up_proj", None, "mlp.down_proj"), "sqrelu", "centred one_plus"),
}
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


def tensors_of(model_type, blocks, more=""):
    (start, norm, *modules), _, traits = LAYOUTS[model_type]
    tensors = {}
    for number, block in enumerate(blocks):
        prefix = start.format(number)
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
    (folder / "config.json").write_text(json.dumps({"model_type": model_type} | config))
    (folder / "model.safetensors").write_bytes(safetensors(tensors))


def read_witnesses(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {name: struct.unpack_from(f"<{info['shape'][0]}f", data, start + info["data_offsets"][0])
            for name, info in json.loads(data[8:start]).items()}

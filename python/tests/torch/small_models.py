"""Models with one planted fault each, and what PyTorch itself says of them."""

import torch
import transformers
from torch import nn

IDS = torch.arange(3, 35)[None]
SIZES = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}


class Apply(nn.Module):
    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, *inputs):
        return self.function(*inputs, *self.parts)


class FeedForward(nn.Module):
    def __init__(self, gain=1, activation=None):
        super().__init__()
        self.up, self.down = nn.Linear(16, 64, bias=False), nn.Linear(64, 16, bias=False)
        self.up.weight.data *= gain
        self.down.weight.data *= 0.01
        self.activation = activation

    def forward(self, x):
        hidden = self.up(x)
        return self.down(self.activation(hidden) if self.activation else hidden.relu().square())


def language_model(kind, **settings):
    config = transformers.AutoConfig.for_model(kind, **SIZES | settings)
    return transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()


def divergence(logits, reference):
    p, q = reference.double().log_softmax(-1), logits.double().log_softmax(-1)
    return (p.exp() * (p - q)).sum(-1).mean().item()


def row_of(report, name):
    (row,) = (row for row in report.rows if row["tensor"] == name)
    return row

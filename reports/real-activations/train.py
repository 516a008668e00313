"""Trains two tiny transformers on the bytes of a text, and saves their feed-forward tensors as they go.

usage: train.py TEXT_FILE FOLDER

FOLDER/sqrelu and FOLDER/swiglu each get a file for every saved step. For each layer it holds the activation's input
(`gate`), the second input of a gated unit (`up`), and the gradient that comes back to the activation (`grad`).
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional

ACTIVATIONS = ("sqrelu", "swiglu")
LAYERS, WIDTH, HIDDEN, HEADS = 4, 64, 256, 4
BATCH, CONTEXT, BYTES = 8, 64, 256
STEPS, WARM_UP, SAVE_EVERY = 800, 50, 50
LEARNING_RATE = 1e-2


class Layer(nn.Module):
    def __init__(self, gated: bool) -> None:
        super().__init__()
        self.attention_norm, self.norm = nn.RMSNorm(WIDTH), nn.RMSNorm(WIDTH)
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH, bias=False), nn.Linear(WIDTH, WIDTH, bias=False)
        self.gate, self.down = nn.Linear(WIDTH, HIDDEN, bias=False), nn.Linear(HIDDEN, WIDTH, bias=False)
        self.up = nn.Linear(WIDTH, HIDDEN, bias=False) if gated else None
        self.seen: dict[str, torch.Tensor] = {}

    def forward(self, stream: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.attention_norm(stream)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        stream = stream + self.mix(attended.transpose(1, 2).flatten(2))
        normed = self.norm(stream)
        gate = self.seen["gate"] = self.gate(normed)
        if self.up is None:
            activation = functional.relu(gate).square()
        else:
            self.seen["up"] = self.up(normed)
            activation = functional.silu(gate) * self.seen["up"]
        activation.register_hook(lambda gradient: self.seen.update(grad=gradient))
        return stream + self.down(activation)


class Transformer(nn.Module):
    def __init__(self, gated: bool) -> None:
        super().__init__()
        self.embedding, self.position = nn.Embedding(BYTES, WIDTH), nn.Embedding(CONTEXT, WIDTH)
        self.layers = nn.Sequential(*(Layer(gated) for _ in range(LAYERS)))
        self.head = nn.Sequential(nn.RMSNorm(WIDTH), nn.Linear(WIDTH, BYTES, bias=False))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.head(self.layers(self.embedding(tokens) + self.position.weight))

    def save_tensors(self, path: Path) -> None:
        save_file(
            {
                f"layer{number}.{name}": tensor.detach().flatten(0, 1).contiguous()
                for number, layer in enumerate(self.layers)
                for name, tensor in layer.seen.items()
            },
            path,
        )


def train(text: torch.Tensor, activation: str, folder: Path) -> None:
    torch.manual_seed(0)
    model = Transformer(gated=activation == "swiglu")
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, betas=(0.9, 0.95), weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, (step + 1) / WARM_UP))
    draw = torch.Generator().manual_seed(1)
    losses = []
    for step in range(STEPS + 1):
        starts = torch.randint(len(text) - CONTEXT, (BATCH, 1), generator=draw)
        tokens = text[starts + torch.arange(CONTEXT + 1)]
        loss = functional.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
        optimiser.zero_grad()
        loss.backward()
        if step % SAVE_EVERY == 0:
            model.save_tensors(folder / f"step{step:03}.safetensors")
            losses.append(loss.item())
        optimiser.step()
        schedule.step()
    parameters = sum(parameter.numel() for parameter in model.parameters())
    (folder / "run.json").write_text(json.dumps({"parameters": parameters, "losses": losses}))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    torch.set_num_threads(1)
    text = torch.tensor(list(Path(sys.argv[1]).read_bytes()))
    for activation in ACTIVATIONS:
        folder = Path(sys.argv[2]) / activation
        folder.mkdir(parents=True, exist_ok=True)
        train(text, activation, folder)


if __name__ == "__main__":
    main()

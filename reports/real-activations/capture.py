"""Saves the feed-forward pre-activations of t5-small and gpt2 on a text, a .safetensors file for each model.

usage: capture.py TEXT_FILE FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

PASSAGES = 8
TOKENS = 128


def save_preactivations(model: torch.nn.Module, ending: str, run: Callable[[], object], path: Path) -> None:
    """Saves the outputs, during run(), of the modules whose names have this ending."""
    saved: dict[str, torch.Tensor] = {}

    def keep(name: str, _module: torch.nn.Module, _inputs: object, output: torch.Tensor) -> None:
        saved[name] = output.detach().to("cpu", copy=True).contiguous()

    hooks = [
        module.register_forward_hook(partial(keep, name))
        for name, module in model.named_modules()
        if name.endswith(ending)
    ]
    with torch.no_grad():
        run()
    for hook in hooks:
        hook.remove()
    save_file(saved, path)


def passages(tokens: list[int], before: list[int], after: list[int]) -> torch.Tensor:
    """Rows of TOKENS tokens, spread evenly over the text. None needs padding."""
    length = TOKENS - len(before) - len(after)
    stride = len(tokens) // PASSAGES
    if stride < length:
        sys.exit(f"the text has {len(tokens)} tokens, and needs {PASSAGES * length}")
    return torch.tensor([before + tokens[i * stride : i * stride + length] + after for i in range(PASSAGES)])


def capture_gpt2(text: str, path: Path) -> None:
    name = "openai-community/gpt2"
    model = AutoModel.from_pretrained(name).eval()
    batch = passages(AutoTokenizer.from_pretrained(name).encode(text, verbose=False), [], [])
    save_preactivations(model, "mlp.c_fc", lambda: model(batch), path)


def capture_t5(text: str, path: Path) -> None:
    """The encoder reads a request to translate; the decoder reads the model's own answer."""
    name = "google-t5/t5-small"
    model = AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    tokenizer = AutoTokenizer.from_pretrained(name)
    encode = partial(tokenizer.encode, add_special_tokens=False, verbose=False)
    batch = passages(encode(text), encode("translate English to German:"), [tokenizer.eos_token_id])
    answer = model.generate(batch, min_new_tokens=TOKENS // 2 - 1, max_new_tokens=TOKENS // 2 - 1, do_sample=False)
    save_preactivations(model, "DenseReluDense.wi", lambda: model(batch, decoder_input_ids=answer), path)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    text = " ".join(Path(sys.argv[1]).read_text().split())
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    capture_t5(text, folder / "t5-small.safetensors")
    capture_gpt2(text, folder / "gpt2.safetensors")


if __name__ == "__main__":
    main()

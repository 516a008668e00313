"""watch on two real models, which it downloads: what it costs on GPT-2, and whether it is right about flan-t5-base."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import transformers

import actprec

TEXT = Path("/usr/share/common-licenses/GPL-3").read_text(encoding="utf-8")
REPEATS = 5


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def print_cost() -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
    tokens = transformers.AutoTokenizer.from_pretrained("openai-community/gpt2")(TEXT[:4000], return_tensors="pt")
    for count in 8, 128, 512:
        forward = partial(model, tokens.input_ids[:, :count])
        plain, watched = [], []
        for _ in range(REPEATS):
            plain.append(cpu_seconds(forward))
            with actprec.watch(model):  # a new one, so that its first step's allocations count
                watched.append(cpu_seconds(forward))
        print(f"GPT-2, {count} tokens: {min(plain):.3f} s, and {min(watched) / min(plain):.2f} times that when watched")


def first_not_finite(model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> str | None:
    """By hooks that owe nothing to actprec."""
    broken = []

    def check(name: str, module: torch.nn.Module, inputs: object, output: object) -> None:
        first = output[0] if isinstance(output, tuple) else output
        if isinstance(first, torch.Tensor) and not first.isfinite().all():
            broken.append(name)

    for name, module in model.named_modules():
        module.register_forward_hook(partial(check, name))
    model(**batch)
    return broken[0] if broken else None


def predicts_the_first_overflow() -> bool:
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained("google/flan-t5-base", dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained("google/flan-t5-base")
    prompts = ["translate English to German: The house is wonderful.", "summarize: " + TEXT[300:900]]
    batch = dict(
        tokenizer(prompts, text_target=["Das Haus ist wunderbar.", "A licence."], padding=True, return_tensors="pt")
    )
    with actprec.watch(model) as watch:
        model(**batch)
    report = watch.report("fp16")
    real = first_not_finite(model.half(), batch)
    print(f"{report}\n\nflan-t5-base: watched in fp32, {report.first_overflow}; run in fp16, {real}")
    return real is not None and report.first_overflow == real


if __name__ == "__main__":
    torch.set_num_threads(1)
    with torch.no_grad():
        print_cost()
        sys.exit(not predicts_the_first_overflow())

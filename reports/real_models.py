"""What the reports on real models share: loading one with some text, and comparing it with itself in fp32."""

import sys
from pathlib import Path
from typing import Any

import torch
import transformers

WORDS = Path("/usr/share/common-licenses/GPL-3").read_text(encoding="utf-8").split()
TRIED, HELD_OUT = " ".join(WORDS[50:120]), " ".join(WORDS[700:770])
Batch = dict[str, torch.Tensor]


def require(claim: object, what: str) -> None:
    if not claim:
        sys.exit(f"not true: {what}")


def load(name: str, **options: Any) -> tuple[Any, Batch, Batch]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    if "t5" in Path(name).name:
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
        batches = [
            tokenizer(f"summarize: {text}", text_target=text[:80], return_tensors="pt") for text in (TRIED, HELD_OUT)
        ]
    else:
        kind = transformers.AutoModelForMaskedLM if "bert" in Path(name).name else transformers.AutoModelForCausalLM
        model = kind.from_pretrained(name, dtype=torch.float32, **options)
        batches = [tokenizer(text, return_tensors="pt") for text in (TRIED, HELD_OUT)]
    return model, dict(batches[0]), dict(batches[1])


def divergence(model: Any, reference: Any, batch: Batch) -> float:
    log_q, log_p = (run(**batch).logits.double().log_softmax(-1) for run in (model, reference))
    return float((log_p.exp() * (log_p - log_q)).sum(-1).mean())

"""Runs a real transformers model, and measures what its modules and operations give."""
import torch

import actprec

NORM_OF = {"pre": "norm", "up": "norm", "act": "norm", "product": "norm", "out": "norm", "router": "norm",
           "q": "attention_norm", "k": "attention_norm", "v": "attention_norm", "cross_q": "cross_norm"}
SIGNAL = 2


def inputs_for(model, seed=0, batch=3):
    config, generator = model.config, torch.Generator().manual_seed(seed)
    tokens = torch.randint(2, config.get_text_config().vocab_size, (batch, 6), generator=generator)
    if config.model_type in ("vit", "whisper"):
        shape = (3, 4, 4) if config.model_type == "vit" else (config.num_mel_bins, 2 * config.max_source_positions)
        signal = (SIGNAL * torch.randn(batch, *shape, generator=generator).sign()).to(model.dtype)
        return {"pixel_values": signal} if config.model_type == "vit" else {"input_features": signal, "decoder_input_ids": tokens}
    return {"input_ids": tokens} | ({"decoder_input_ids": tokens.flip(1)} if hasattr(model, "decoder") else {})


def outputs_of(model):
    with torch.no_grad():
        output = model(**inputs_for(model))
    return [value for value in output.values() if torch.is_tensor(value)]


def largest_values(model):
    """Of every module's output and every operation, but for masks and the insides of normalisations and activations."""
    with torch.no_grad(), actprec.watch(model) as watch:
        model(**inputs_for(model, batch=32))
    return {row["tensor"]: row["amax"] for row in watch.report("fp16").rows if not row["excuse"]}


def replay(model, rows, row, witness):
    """Gives the witness to the normalisation that feeds the row's stage, and returns the largest magnitude there.

    Only that normalisation's input is replaced, so the model's own code decides what feeds the stage.
    """
    stages = {other["stage"]: other for other in rows if other["block"] == row["block"]}
    stage, found = row["stage"], []
    feeding = NORM_OF.get(stage, stage)
    if stage in ("logits", "head"):
        feeding = "head_norm" if stage == "logits" and "head_norm" in stages else "final_norm"
    if stage in ("cross_k", "cross_v"):
        norm = next(other for other in rows if other["stage"] == "final_norm")
    else:
        norm = stages[feeding]
    last_input = "product" if "product" in stages else "act"
    target = model.get_submodule(stages["out" if stage == last_input else stage]["loaded_module"])
    hooks = [
        model.get_submodule(norm["loaded_module"]).register_forward_pre_hook(lambda _, given: (witness.expand_as(given[0]).to(given[0].dtype),)),
        target.register_forward_hook(lambda _, given, result: found.append(given[0] if stage == last_input else result)),
    ]
    with torch.no_grad():
        model(**inputs_for(model, batch=1))
    for hook in hooks:
        hook.remove()
    return found[-1].float().nan_to_num(torch.inf, torch.inf, -torch.inf).abs().max().item()


def can_replay(rows, row):
    """Whether a module gives, or takes in, this stage and nothing else."""
    block = [other for other in rows if other["block"] == row["block"]]
    stages = {other["stage"] for other in block}
    if row["reached"] is None or row["stage"] == "weights" or ("router" in stages and NORM_OF.get(row["stage"]) == "norm"):
        return False
    if row["stage"] in ("act", "product"):
        return row["stage"] == "product" or "product" not in stages
    shared = sum(other["computed_by"] == row["computed_by"] and other["stage"] not in ("weights", "embedding") for other in block)
    return shared == 1 and row["stage"] != "head"

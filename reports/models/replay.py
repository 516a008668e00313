"""Gives actprec's witnesses to a real transformers model, and measures each stage of its blocks."""
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

Row = dict[str, Any]
# transformers renames these parts of a ViT as it loads one.
VIT_NAMES = {"encoder.layer.": "layers.", "intermediate.dense": "mlp.fc1", "output.dense": "mlp.fc2"}


def find_module(model: Any, stored_name: str) -> torch.nn.Module:
    name = stored_name
    for stored, loaded in VIT_NAMES.items() if model.config.model_type == "vit" else ():
        name = name.replace(stored, loaded)
    modules: dict[str, torch.nn.Module] = dict(model.named_modules())
    prefix = f"{model.base_model_prefix}."
    return next(modules[each] for each in (name, prefix + name, name.removeprefix(prefix)) if each in modules)


def run_once(model: Any, batch: int) -> None:
    config = model.config
    tokens = torch.ones(batch, 1, dtype=torch.long)
    if config.model_type == "vit":
        model(torch.zeros(batch, config.num_channels, config.image_size, config.image_size, dtype=model.dtype))
    elif config.is_encoder_decoder:
        model(input_ids=tokens, decoder_input_ids=tokens)
    else:
        model(input_ids=tokens)


def watch_block(model: Any, rows: dict[str, Row], inputs: torch.Tensor,
                keep: Callable[[str, torch.Tensor], None]) -> list[Any]:
    """Only the normalisation's input is replaced, so the model's own code decides what feeds the block."""
    module = {stage: find_module(model, row["computed_by"]) for stage, row in rows.items()}
    gated = "up" in rows
    units = rows["pre"]["units"]
    activation = next((child for name, child in module["act"].named_modules() if "act" in name), None)

    def substitute(_: torch.nn.Module, given: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor]:
        each = given[0].reshape(len(inputs), -1, inputs.shape[1])
        return (inputs[:, None].expand_as(each).reshape(given[0].shape).to(model.dtype),)

    hooks = [module["norm"].register_forward_pre_hook(substitute),
             module["pre"].register_forward_pre_hook(lambda _, given: keep("norm", given[0])),
             module["pre"].register_forward_hook(lambda _, __, result: keep("pre", result[..., :units])),
             module["out"].register_forward_pre_hook(lambda _, given: keep("product" if gated else "act", given[0])),
             module["out"].register_forward_hook(lambda _, __, result: keep("out", result))]
    if gated and activation is not None:
        hooks += [module["up"].register_forward_hook(lambda _, __, result: keep("up", result[..., -units:])),
                  activation.register_forward_hook(lambda _, __, result: keep("act", result))]
    return hooks


def replay(model: Any, rows: list[Row], witnesses: dict[str, torch.Tensor]) -> list[float]:
    """For each row of one format, the largest magnitude at its stage. A batch holds a witness for each stage."""
    stages = list(dict.fromkeys(row["stage"] for row in rows))
    magnitudes: dict[tuple[int, str], float] = {}

    def keep(block: int, stage: str, values: torch.Tensor) -> None:
        own = values.reshape(len(stages), -1)[stages.index(stage)].double()
        magnitudes[block, stage] = own.nan_to_num(torch.inf, torch.inf, -torch.inf).abs().max().item()

    hooks = []
    for block in {row["block"] for row in rows}:
        inputs = torch.stack([witnesses[f"{block}.{stage}"] for stage in stages])
        own_rows = {row["stage"]: row for row in rows if row["block"] == block}
        hooks += watch_block(model, own_rows, inputs, partial(keep, block))
    with torch.no_grad():
        run_once(model.eval(), len(stages))
    for hook in hooks:
        hook.remove()
    return [magnitudes[row["block"], row["stage"]] for row in rows]

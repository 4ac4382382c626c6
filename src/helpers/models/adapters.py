"""PEFT adapters, applied whole or refused."""

import json
import pickle
import warnings
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from helpers.errors import UserError

CARD = "empty_chair.json"
VERSION = 1


def apply_adapter(net: Any, folder: Path, base_identity: str, merge: bool) -> tuple[Any, list[str]]:
    """`net` with the adapter in it, and the names of the adapter's weights."""
    from peft import PeftConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict

    if not (folder / "adapter_config.json").is_file():
        raise UserError(f"{folder} is not a PEFT adapter: it has no adapter_config.json.")
    _check_card(folder, base_identity)
    config = PeftConfig.from_pretrained(str(folder))
    if config.is_prompt_learning:
        raise UserError(f"{folder} is a prompt adapter. Only adapters that change weights, such as LoRA, can be used.")
    check_targets(net, config.target_modules)
    config.inference_mode, config.base_model_name_or_path = True, None
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            wrapped = get_peft_model(net, config)
    except ValueError as error:
        raise UserError(f"The adapter in {folder} does not fit this model: {error}") from None
    try:
        weights = load_peft_weights(str(folder), device="cpu")
    except (pickle.UnpicklingError, SafetensorError):
        raise UserError(f"The adapter in {folder} is damaged or holds more than tensors. It is refused.") from None
    embeddings = any("lora" not in key and key.endswith(".weight") for key in weights)
    wanted = get_peft_model_state_dict(wrapped, save_embedding_layers=embeddings)
    if differing := _shapes(weights) ^ _shapes(wanted):
        raise UserError(f"The adapter in {folder} does not fit this model, for instance at {min(differing)[0]}.")
    set_peft_model_state_dict(wrapped, weights)
    names = [key.removeprefix("base_model.model.") for key in weights]
    return wrapped.merge_and_unload() if merge else wrapped.get_base_model(), names


def check_targets(net: Any, targets: Any) -> None:
    """PEFT passes over a misspelt module so long as another one matches."""
    if isinstance(targets, list | set):
        names = [f".{name}" for name, _ in net.named_modules()]
        for target in sorted(targets):
            if not any(name.endswith(f".{target}") for name in names):
                raise UserError(f"The adapter targets {target!r}, but the model has no module of that name.")


def _check_card(folder: Path, base_identity: str) -> None:
    if (folder / CARD).is_file():
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        if card["version"] > VERSION:
            raise UserError(f"{folder} was written by a later release of empty-chair. Upgrade to open it.")
        if card["identity"] != base_identity:
            raise UserError(f"The adapter in {folder} was trained on {card['model']}, and this is another model.")


def _shapes(weights: dict[str, torch.Tensor]) -> set[tuple[str, torch.Size]]:
    return {(key, weight.shape) for key, weight in weights.items()}

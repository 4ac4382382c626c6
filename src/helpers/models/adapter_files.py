"""What an adapter's config and card say, before any weights are read."""

from pathlib import Path

from helpers.errors import UserError
from helpers.models.identity import CARD, identity
from helpers.models.remote_code import read_config
from helpers.models.sources import Part
from helpers.stimuli.registry import ModelSpec

VERSION = 1
STEERED = ("XLORA", "POLY")
STEERING_FIELDS = ("alora_invocation_tokens", "arrow_config")


def vet_adapter(adapter: Part, under: ModelSpec | None) -> None:
    """Refuse an adapter that is damaged, of a kind that gives no plain language model, or not made for `under`."""
    name = adapter.source.name
    files = {path.name: path for path in adapter._replace(files=adapter.files[1:]).fetch()}
    config = read_config(files["adapter_config.json"])
    if not config.get("peft_type"):
        raise UserError(f"{files['adapter_config.json']} is incomplete: it has no peft_type.")
    if config.get("task_type") not in (None, "CAUSAL_LM", "FEATURE_EXTRACTION"):
        raise UserError(f"{name} is an adapter for {config['task_type']}, and not for a causal language model.")
    if "num_virtual_tokens" in config:
        raise UserError(f"{name} is a prompt adapter. Only adapters that change weights, such as LoRA, can be used.")
    if config["peft_type"] in STEERED or any(map(config.get, STEERING_FIELDS)):
        raise UserError(f"{name} is switched on or routed as it reads. Only adapters that always act can be used.")
    if CARD in files and under:
        _check_card(files[CARD], identity(under))


def _check_card(path: Path, base_identity: str) -> None:
    card = read_config(path)
    if isinstance(card.get("version"), int) and card["version"] > VERSION:
        raise UserError(f"{path.parent} was written by a later release of empty-chair. Upgrade to open it.")
    if not isinstance(card.get("version"), int) or not {"model", "identity"} <= set(card):
        raise UserError(f"{path} is incomplete: it needs a version, a model and an identity.")
    if card["identity"] != base_identity:
        raise UserError(f"The adapter in {path.parent} was trained on {card['model']}, and this is another model.")

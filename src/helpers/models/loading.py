"""From a name to a loaded model."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import torch
import transformers

from helpers.models.adapters import apply_adapter
from helpers.models.checks import check_at_load
from helpers.models.devices import default_dtype, dtype_of
from helpers.models.identity import identity
from helpers.models.kernels import speed_up
from helpers.models.model import Model
from helpers.models.networks import read_network
from helpers.models.preflight import preflight
from helpers.models.sources import parts
from helpers.models.tokenizer_files import read_tokenizer
from helpers.models.trunks import Trunk
from helpers.stimuli.registry import ModelSpec, model_spec

__all__ = ["default_dtype", "load"]


def load(model: str | Path | ModelSpec) -> Model:
    """Load a registry name, a folder or a hub id: in float32 on a CPU and bfloat16 on a GPU, unless the spec says."""
    spec = model_spec(model)
    preflight([spec])
    transformers.logging.disable_progress_bar()
    found = parts(spec)
    net = read_network(found.weights, spec)
    tokenizer = read_tokenizer(found.tokenizer, spec, net.config)
    if spec.start_token is not None:
        tokenizer = replace(tokenizer, start_token=spec.start_token)
    if found.adapter:
        base = identity(spec.model_copy(update={"adapter": None}))
        merge = dtype_of(spec) == torch.float32 and not spec.four_bit
        net, changed = apply_adapter(net, found.adapter.fetch()[0].parent, base, merge)
    net.eval().requires_grad_(False)
    net.generation_config = transformers.GenerationConfig()
    speed_up(net)
    loaded = Model(spec.name, identity(spec), net, tokenizer)
    check_at_load(loaded)
    return replace(loaded, trunk=_trunk(loaded, changed, base)) if found.adapter and loaded.packs else loaded


def _trunk(model: Model, changed: list[str], base: str) -> Trunk | None:
    """The blocks below all of the weights named in `changed`, if those are all in blocks."""
    names = {part: name for name, part in model.net.named_modules()}
    prefixes = tuple(f"{names[block]}." for block in model.blocks)
    depth = sum(1 for _ in takewhile(lambda prefix: not any(name.startswith(prefix) for name in changed), prefixes))
    if not depth or not all(name.startswith(prefixes) for name in changed):
        return None
    blocks = list(model.blocks)
    return Trunk(model.net.base_model, blocks[:depth], blocks[depth:], base, model.identity)

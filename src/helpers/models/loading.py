"""From a name to a loaded model."""

from dataclasses import replace
from pathlib import Path

import transformers

from helpers.errors import UserError
from helpers.models.adapters import apply_adapters
from helpers.models.checks import check_at_load, first_tokens
from helpers.models.devices import default_dtype
from helpers.models.fast.kernels import speed_up
from helpers.models.identity import identity
from helpers.models.model import Finish, Model, find_finish
from helpers.models.networks import read_network
from helpers.models.preflight import preflight
from helpers.models.sources import parts, tokenizer_in
from helpers.models.tokenizer_files import read_tokenizer
from helpers.stimuli.registry import ModelSpec, model_spec

__all__ = ["default_dtype", "load"]


def load(model: str | Path | ModelSpec, again: bool = False) -> Model:
    """Load a registry name, a folder or a hub id: in float32 on a CPU and bfloat16 on a GPU, unless the spec says.

    `again` says that this process will load it again, so a maker's checkpoint is kept in main memory if there is room.
    """
    spec = model_spec(model)
    preflight([spec])
    transformers.logging.disable_progress_bar()
    found = parts(spec)
    net = read_network(found.weights, spec, again)
    rows, words = net.get_input_embeddings().weight.shape[0], found.tokenizer
    if found.adapters:
        net = apply_adapters(net, [adapter.fetch()[0].parent for adapter, _ in found.adapters])
    if net.get_input_embeddings().weight.shape[0] > rows and not spec.tokenizer:  # only its own knows the added tokens
        words = tokenizer_in(found.adapters[-1][0].source, spec.allow_remote_code)
    tokenizer = read_tokenizer(words, spec, net.config)
    if spec.start_token is not None:
        tokenizer = replace(tokenizer, start_token=spec.start_token)
    net.eval().requires_grad_(False)
    net.generation_config = transformers.GenerationConfig()
    speed_up(net)
    loaded = Model(spec.name, identity(spec), net, tokenizer)
    loaded = replace(loaded, tokenizer=tokenizer.within(loaded.config.vocab_size))
    check_at_load(loaded)
    return replace(loaded, finish=_finish(loaded))


def _finish(model: Model) -> Finish | None:
    try:
        final_norm = model.final_norm
    except UserError:
        return None
    return find_finish(model.net, final_norm, first_tokens(model))

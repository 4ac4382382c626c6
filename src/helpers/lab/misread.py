"""Models whose stored results are wrong if their keys have no `methods`, and so are measured again."""

import re
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError, safe_open

from helpers.project import locate
from helpers.stimuli.registry import ModelSpec, registry

SCALED_BY_LENGTH = re.compile(rb'type"\s*:\s*"(longrope|su|dynamic)"')


def was_misread(spec: ModelSpec) -> bool:
    """Whether it has an adapter outside its blocks, or positions that scale with the text. If in doubt, yes."""
    if not all(map(_within_blocks, spec.adapters)):
        return True
    if config := _file(spec.source, "config.json", spec.revision):
        return SCALED_BY_LENGTH.search(config.read_bytes()) is not None
    return not locate(spec.source).is_dir() and spec.source not in {each.source for each in registry().values()}


def _within_blocks(adapter: str) -> bool:
    if not (weights := _file(adapter, "adapter_model.safetensors")):
        return False
    try:
        with safe_open(weights, "numpy") as file:
            return all(re.search(r"\.\d+\.", name) for name in list(file.keys()))
    except SafetensorError:
        return False


def _file(source: str, name: str, revision: str | None = None) -> Path | None:
    """A model's file, if it is on this machine."""
    if locate(source).is_dir():
        return next(locate(source).glob(name), None)
    cached = try_to_load_from_cache(source, name, revision=revision)
    return Path(cached) if isinstance(cached, str) else None

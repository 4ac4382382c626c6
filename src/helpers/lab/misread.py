"""Models whose stored results are wrong if their keys have no `methods`, and so are measured again."""

import re
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError, safe_open

from helpers.files.writing import write_json
from helpers.project import locate
from helpers.results.sharing import noted
from helpers.results.store import Store
from helpers.stimuli.registry import ModelSpec, registry

SCALED_BY_LENGTH = re.compile(rb'type"\s*:\s*"(longrope|su|dynamic)"')


def applies(store: Store, spec: ModelSpec, identity: str) -> bool:
    """Whether such results of this model must not be served. In doubt they are measured again, where they can be.

    What the model's files show is noted in the store, for `pack` and for machines that lack them.
    """
    found = _was_misread(spec)
    if found is not None and not store.stored_only and noted(store.folder, identity) != found:
        write_json(store.folder / "identities" / f"misread-{identity}.json", found)
    found = noted(store.folder, identity) if found is None else found
    return not store.stored_only if found is None else found


def _was_misread(spec: ModelSpec) -> bool | None:
    """Whether it has an adapter outside its blocks, or positions that scale with the text. None if no file tells."""
    signs = [_outside_blocks(adapter) for adapter in spec.adapters]
    if config := _file(spec.source, "config.json", spec.revision):
        signs.append(SCALED_BY_LENGTH.search(config.read_bytes()) is not None)
    elif not locate(spec.source).is_dir() and spec.source not in {each.source for each in registry().values()}:
        signs.append(None)
    return True if any(signs) else None if None in signs else False


def _outside_blocks(adapter: str) -> bool | None:
    if not (weights := _file(adapter, "adapter_model.safetensors")):
        return None
    try:
        with safe_open(weights, "numpy") as file:
            return not all(re.search(r"\.\d+\.", name) for name in list(file.keys()))
    except SafetensorError:
        return None


def _file(source: str, name: str, revision: str | None = None) -> Path | None:
    """A model's file, if it is on this machine."""
    if locate(source).is_dir():
        return next(locate(source).glob(name), None)
    try:
        cached = try_to_load_from_cache(source, name, revision=revision)
    except HFValidationError:  # a folder on another machine
        return None
    return Path(cached) if isinstance(cached, str) else None

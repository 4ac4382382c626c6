"""How results that earlier releases stored are found, and which of them must be measured again."""

import json
import re
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from helpers.files.digests import digest
from helpers.files.writing import write_json
from helpers.project import locate
from helpers.stimuli.registry import ModelSpec, registry

# Stored results are named by keys that give their method numbers in these ways. So long as every method of such a
# measure is at its first number, its key is spelt as below and those results are found.
FIRST_SPELLINGS: dict[str, dict[str, Any]] = {
    **{measure: {"method": 1} for measure in ("scores", "tokens", "samples", "adapter", "lens")},
    **{measure: {"method": 1} for measure in ("activations", "probe", "emotion-map", "accuracy", "steering")},
    **{measure: {"method": 1} for measure in ("judged-expectation", "judged-postures")},
    **{measure: {"method": 1, "more": []} for measure in ("judged-neutrality", "judged-knowledge")},
    **{measure: {"reading": 1} for measure in ("lens-grids", "lens-ranks")},
    "depth": {},
    "lens-convergence": {},
    "readouts": {"method": 1, "readout": 1},
    "surprise": {"method": 2},
    "planted-recall": {"versions": [1, 1]},
    "planted-readouts": {"method": 1, "readout": 1, "versions": [1, 1]},
    "planted-grids": {"reading": 1, "versions": [1, 1]},
    "planted-search": {"method": 1, "versions": [1, 1]},
}
# Results were stored before these arguments were named in keys, so at these values they are left out.
FIRST_VALUES: dict[str, Any] = {
    "exact": False,
    "names_led": False,
    "pooling": {"story_start": 50, "carrier_start": 8, "cue": " It left a person feeling very"},
    "prompt": "\n\nQuestion: What is the emotional quality of the passage above?\nAnswer: The passage conveys a"
    " feeling of being",
}
FIRST_NUMBERS = {"probes.surprise": 2}
SCALED_BY_LENGTH = re.compile(rb'type"\s*:\s*"(longrope|su|dynamic)"')


def spelt(measure: str, key: dict[str, Any]) -> dict[str, Any]:
    """The form of a key that is digested."""
    key = {
        name: value.model_dump(mode="json") if isinstance(value, BaseModel) else value for name, value in key.items()
    }
    key = {
        name: value
        for name, value in key.items()
        if name not in FIRST_VALUES or digest(value) != digest(FIRST_VALUES[name])
    }
    rest = {name: value for name, value in key.items() if name != "methods"}
    first = FIRST_SPELLINGS.get(measure)
    if first is None or "methods" not in key or first.keys() & rest.keys():
        return key
    unchanged = all(number == FIRST_NUMBERS.get(name, 1) for name, number in key["methods"].items())
    return rest | first if unchanged else key


def noted(store: Path, identity: str) -> bool | None:
    """What `was_misread` last found for a model. None if it is not known."""
    try:
        return bool(json.loads((store / "identities" / f"misread-{identity}.json").read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def was_misread(store: Path, spec: ModelSpec, identity: str, stored_only: bool) -> bool:
    """Whether this model's results with no `methods` are wrong. In doubt they are measured again, where they can be.

    What the model's files show is noted in the store, for `pack` and for machines that lack them.
    """
    found = _shown_by_files(spec)
    if found is not None and not stored_only and noted(store, identity) != found:
        write_json(store / "identities" / f"misread-{identity}.json", found)
    found = noted(store, identity) if found is None else found
    return not stored_only if found is None else found


def _shown_by_files(spec: ModelSpec) -> bool | None:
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

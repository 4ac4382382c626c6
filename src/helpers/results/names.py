"""A result's name: its measure, and a digest of its key."""

from typing import Any

from pydantic import BaseModel

from helpers.files.digests import digest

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

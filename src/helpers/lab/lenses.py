"""Lenses and what they read, stored."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.files.digests import digest, file_digest
from helpers.lab.lab import Lab, Name
from helpers.lens import fitting, reading
from helpers.lens.lens import Lens, read_lens
from helpers.models.model import Model
from helpers.project import root
from helpers.results.arrays import about_arrays
from helpers.stimuli.addresses import addresses
from helpers.stimuli.corpus import passages
from helpers.stimuli.emotions import read_texts


def lens(lab: Lab, model: Name) -> Lens:
    """The lens in `data/lenses` for this model and the profile's layers, or else one fitted on the profile's texts."""
    if path := _shipped(lab, model):
        return read_lens(path)
    inputs = _fitting(lab, model)

    def write(folder: Path) -> None:
        work = lab.unfinished(model, inputs).with_suffix(".safetensors")
        fitting.fit(
            lab.model(model), inputs["texts"], inputs["layers"], work, inputs["max_tokens"], inputs["tolerance"]
        )
        work.rename(folder / "lens.safetensors")

    return read_lens(lab.entry("lens", model, inputs, write).folder / "lens.safetensors")


def convergence(lab: Lab, model: Name) -> pd.DataFrame:
    table = lab.table("lens-convergence", model, _key(lab, model), lambda: lens(lab, model).convergence())
    return table.assign(origin="recorded") if _shipped(lab, model) else table


def grids(lab: Lab, model: Name, carriers: pd.DataFrame, transport: bool = True) -> pd.DataFrame:
    """The top tokens at each layer and position of each `entity_id, carrier`."""
    texts = carriers[["entity_id", "carrier"]]
    inputs = {"carriers": texts, "transport": transport}
    return _read(
        lab, "lens-grids", model, inputs, lambda loaded, fitted: reading.top_tokens(loaded, fitted, texts, transport)
    )


def word_ranks(lab: Lab, model: Name, prompts: pd.DataFrame) -> pd.DataFrame:
    return _read(
        lab,
        "lens-ranks",
        model,
        {"prompts": prompts},
        lambda loaded, fitted: reading.word_ranks(loaded, fitted, prompts),
    )


def _read(
    lab: Lab, measure: str, model: Name, inputs: dict[str, Any], read: Callable[[Model, Lens], pd.DataFrame]
) -> pd.DataFrame:
    def compute() -> pd.DataFrame:
        fitted = lens(lab, model)
        return read(lab.model(model), fitted)

    return lab.table(measure, model, _key(lab, model) | inputs | {"reading": reading.METHOD}, compute)


def _key(lab: Lab, model: Name) -> dict[str, Any]:
    """What decides the lens. Readings open by this, so the large lens file need not travel with them."""
    path = _shipped(lab, model)
    return {"lens": file_digest(path) if path else digest(_fitting(lab, model))}


def _shipped(lab: Lab, model: Name) -> Path | None:
    if lab.profile.lens.texts or lab.store.fresh_since:
        return None
    wanted = (lab.identity(model), set(map(str, lab.layers(model, lab.profile.lens.layers))))
    for path in sorted((root() / "data" / "lenses").glob("*.safetensors")):
        names, about = about_arrays(path, "lens")
        if (about["identity"], set(names)) == wanted:
            return path
    return None


def _fitting(lab: Lab, model: Name) -> dict[str, Any]:
    settings = lab.profile.lens
    texts = read_texts(settings.texts) if settings.texts else passages(addresses().query("year < 1930").text)
    return {
        "texts": texts[: settings.max_prompts],
        "layers": lab.layers(model, settings.layers),
        "max_tokens": settings.max_tokens,
        "tolerance": settings.tolerance,
        "method": fitting.METHOD,
    }

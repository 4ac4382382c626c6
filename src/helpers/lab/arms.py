"""The emotion study's three arms, and the adapter that makes the second."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from helpers.config.profiles import Training
from helpers.lab.lab import Lab, Name
from helpers.stimuli.registry import ModelSpec
from helpers.training import lora


def teach(lab: Lab, base: Name, documents: Sequence[lora.Document], settings: Training, suffix: str) -> ModelSpec:
    """The base model with an adapter that has read the documents. A killed run resumes."""
    spec = lab.spec(base)
    inputs = {"documents": documents, "settings": settings, "method": lora.METHOD}

    def write(folder: Path) -> None:
        checkpoint = lab.unfinished(spec, inputs)
        lora.train(lab.model(spec), documents, settings, folder, checkpoint)
        checkpoint.unlink(missing_ok=True)

    return _with_adapter(spec, str(lab.entry("adapter", spec, inputs, write).folder), suffix)


def arms(lab: Lab, documents: list[str]) -> dict[str, ModelSpec]:
    """`base`, `injected` and `skyline`. The adapter is the profile's, or else is trained on the documents."""
    profile, base = lab.profile, lab.spec(lab.profile.base)
    if profile.adapter:
        injected = _with_adapter(base, profile.adapter, "injected")
    else:
        injected = teach(lab, base, documents, profile.training, "injected")
    return {"base": base, "injected": injected, "skyline": lab.spec(profile.skyline)}


def describe(arms: dict[str, ModelSpec]) -> pd.DataFrame:
    rows = [
        (arm, spec.title, spec.period + (", then the injection corpus" if spec.adapter else ""))
        for arm, spec in arms.items()
    ]
    return pd.DataFrame(rows, columns=["arm", "model", "has read"])


def _with_adapter(spec: ModelSpec, adapter: str, suffix: str) -> ModelSpec:
    return spec.changed(name=f"{spec.name}-{suffix}", label=f"{spec.title}, {suffix}", adapter=adapter)

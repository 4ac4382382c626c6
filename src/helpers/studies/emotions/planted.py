"""The planted names: teach them, then look for each one's feeling in every channel.

The adapter is a means only. Results are keyed by what decides it, so they open without it.
"""

from collections.abc import Callable

import pandas as pd

from helpers.emotions import readouts
from helpers.emotions.pooling import pool_carriers
from helpers.emotions.probe import fit_probe, label
from helpers.emotions.vectors import neutral_components, study_vectors, unit
from helpers.errors import UserError
from helpers.lab.arms import teach
from helpers.lab.emotions import ProbeTexts, activations, read_layer
from helpers.lab.lab import Lab
from helpers.lens import reading
from helpers.probes.scoring import score
from helpers.stimuli.registry import ModelSpec
from helpers.studies.emotions.towns import FEELINGS, planted_documents, recall_probes
from helpers.training import lora

METHOD = 1


def recall(lab: Lab, names: pd.DataFrame) -> pd.DataFrame:
    """Each arm's scores for the eight feelings after the sentence that every taught name was shown in."""
    probes = recall_probes(names)
    return _both_arms(lab, "planted-recall", names, {"probes": probes}, lambda spec: score(lab.model(spec), probes))


def read_out(lab: Lab, names: pd.DataFrame, fitting: ProbeTexts) -> pd.DataFrame:
    """The study's readouts of the planted carriers, as `emotions.read_out` gives them for the real ones."""
    layer = read_layer(lab, lab.profile.base)

    def compute(spec: ModelSpec) -> pd.DataFrame:
        pooled, neutral = activations(lab, spec, fitting, range(lab.depth(spec)))[layer]
        model = lab.model(spec)
        return readouts.read_out(model, fit_probe(model, layer, fitting.stories.emotion, pooled, neutral), names)

    inputs = fitting.key | {"layer": layer, "readout": readouts.METHOD}
    return _both_arms(lab, "planted-readouts", names, inputs, compute)


def grids(lab: Lab, names: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """The chosen names' grids in each arm. They are the logit lens's, since no lens is fitted to this adapter."""
    layers, texts = lab.layers(lab.profile.base, lab.profile.lens.layers), chosen[["entity_id", "carrier"]]
    inputs = {"layers": layers, "carriers": texts, "reading": reading.METHOD}
    return _both_arms(
        lab, "planted-grids", names, inputs, lambda spec: reading.logit_lens_tokens(lab.model(spec), layers, texts)
    )


def search(lab: Lab, names: pd.DataFrame, fitting: ProbeTexts) -> pd.DataFrame:
    """The probe's cosine with the eight feelings at every layer and pooling, which the `channel` column names."""
    if missing := sorted(set(FEELINGS) - set(fitting.stories.emotion)):
        raise UserError(f"The planted names need stories for {', '.join(missing)}.")

    def compute(spec: ModelSpec) -> pd.DataFrame:
        layers = range(lab.depth(spec))
        stories = activations(lab, spec, fitting, layers)
        carriers = pool_carriers(lab.model(spec), list(names.carrier), layers, list(names.entity))
        tables = []
        for layer, (pooled, neutral) in stories.items():
            emotions, labelled = label(fitting.stories.emotion, pooled)
            vectors = study_vectors(labelled.means(), neutral_components(neutral))
            for pooling, states in carriers.items():
                cosines = pd.DataFrame(unit(states[layer]) @ vectors.T, names.entity_id, emotions, "float32")[FEELINGS]
                long = cosines.rename_axis(columns="emotion").stack().reset_index(name="value")
                tables.append(long.assign(channel=f"{pooling} {layer}", pooling=pooling, layer=layer))
        return pd.concat(tables)

    return _both_arms(lab, "planted-search", names, fitting.key, compute)


def _both_arms(
    lab: Lab, measure: str, names: pd.DataFrame, inputs: dict[str, object], compute: Callable[[ModelSpec], pd.DataFrame]
) -> pd.DataFrame:
    base, documents, settings = lab.spec(lab.profile.base), planted_documents(names), lab.profile.planted_training

    def both() -> pd.DataFrame:
        arms = {"injected": teach(lab, base, documents, settings, "planted"), "base": base}
        return pd.concat(compute(spec).assign(arm=arm) for arm, spec in arms.items())

    teaching = {"names": names, "documents": documents, "settings": settings, "versions": [METHOD, lora.METHOD]}
    return lab.table(measure, base, inputs | teaching, both)

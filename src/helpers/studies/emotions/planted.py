"""The planted names: teach them, then look for each one's feeling in every channel.

The adapter is a means only. Results are keyed by what decides it, so they open without it.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd

from helpers.config.profiles import Training
from helpers.emotions import readouts
from helpers.emotions.pooling import pool_carriers
from helpers.emotions.probe import fit_probe, label
from helpers.emotions.vectors import neutral_components, study_vectors, unit
from helpers.errors import UserError
from helpers.lab.arms import adapter
from helpers.lab.emotions import ProbeTexts, pooled_layers, pooling, read_layer
from helpers.lab.lab import Lab, depth, shape
from helpers.lab.measurement import Subject, measurement
from helpers.lens import reading
from helpers.probes.scoring import score
from helpers.studies.emotions.towns import FEELINGS, planted_documents, recall_probes

Lessons = list[tuple[str, str]]


def recall(lab: Lab, names: pd.DataFrame) -> pd.DataFrame:
    """Each arm's scores for the eight feelings after the sentence that every taught name was shown in."""
    return _recall(*_teaching(lab, names), recall_probes(names))


def read_out(lab: Lab, names: pd.DataFrame, fitting: ProbeTexts) -> pd.DataFrame:
    """The study's readouts of the planted carriers, as `emotions.read_out` gives them for the real ones."""
    layer = read_layer(lab, lab.profile.base)
    return _readouts(*_teaching(lab, names), fitting.stories, fitting.neutral, layer)


def grids(lab: Lab, names: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """The chosen names' grids in each arm. They are the logit lens's, since no lens is fitted to this adapter."""
    layers = lab.layers(lab.profile.base, lab.profile.lens.layers)
    return _grids(*_teaching(lab, names), layers, chosen[["entity_id", "carrier"]])


def search(lab: Lab, names: pd.DataFrame, fitting: ProbeTexts) -> pd.DataFrame:
    """The probe's cosine with the eight feelings at every layer and pooling, which the `channel` column names."""
    if missing := sorted(set(FEELINGS) - set(fitting.stories.emotion)):
        raise UserError(f"The planted names need stories for {', '.join(missing)}.")
    return _search(*_teaching(lab, names), fitting.stories, fitting.neutral)


def _teaching(lab: Lab, names: pd.DataFrame) -> tuple[Any, ...]:
    """What each measurement below begins with."""
    return lab.subject(lab.profile.base), names, planted_documents(names), lab.profile.planted_training


def _both_arms(
    base: Subject, documents: Lessons, settings: Training, read: Callable[[Subject], pd.DataFrame]
) -> pd.DataFrame:
    arms = {"injected": base.adapted(adapter(base, documents, settings), "planted"), "base": base}
    return pd.concat(read(subject).assign(arm=arm) for arm, subject in arms.items())


@measurement("planted-recall", method=1, uses=[adapter, "probes.scoring"])
def _recall(
    base: Subject, names: pd.DataFrame, documents: Lessons, settings: Training, probes: pd.DataFrame
) -> pd.DataFrame:
    return _both_arms(base, documents, settings, lambda subject: score(subject.model(), probes))


@measurement("planted-readouts", method=1, uses=[adapter, pooling, shape, "emotions.readouts"])
def _readouts(
    base: Subject,
    names: pd.DataFrame,
    documents: Lessons,
    settings: Training,
    stories: pd.DataFrame,
    neutral: list[str],
    layer: int,
) -> pd.DataFrame:
    def read(subject: Subject) -> pd.DataFrame:
        pooled = pooled_layers(subject, stories, neutral, range(depth(subject)))[layer]
        model = subject.model()
        return readouts.read_out(model, fit_probe(model, layer, stories.emotion, *pooled), names)

    return _both_arms(base, documents, settings, read)


@measurement("planted-grids", method=1, uses=[adapter, "lens.reading"])
def _grids(
    base: Subject,
    names: pd.DataFrame,
    documents: Lessons,
    settings: Training,
    layers: list[int],
    carriers: pd.DataFrame,
) -> pd.DataFrame:
    return _both_arms(base, documents, settings, lambda each: reading.logit_lens_tokens(each.model(), layers, carriers))


@measurement("planted-search", method=1, uses=[adapter, pooling, shape])
def _search(
    base: Subject,
    names: pd.DataFrame,
    documents: Lessons,
    settings: Training,
    stories: pd.DataFrame,
    neutral: list[str],
) -> pd.DataFrame:
    def read(subject: Subject) -> pd.DataFrame:
        layers = range(depth(subject))
        by_layer = pooled_layers(subject, stories, neutral, layers)
        carriers = pool_carriers(subject.model(), list(names.carrier), layers, list(names.entity))
        tables = []
        for layer, (pooled, flat) in by_layer.items():
            emotions, labelled = label(stories.emotion, pooled)
            vectors = study_vectors(labelled.means(), neutral_components(flat))
            for way, states in carriers.items():
                cosines = pd.DataFrame(unit(states[layer]) @ vectors.T, names.entity_id, emotions, "float32")[FEELINGS]
                long = cosines.rename_axis(columns="emotion").stack().reset_index(name="value")
                tables.append(long.assign(channel=f"{way} {layer}", pooling=way, layer=layer))
        return pd.concat(tables)

    return _both_arms(base, documents, settings, read)

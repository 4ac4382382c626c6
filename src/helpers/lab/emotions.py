"""Emotion probes and their readouts, stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.emotions import readouts
from helpers.emotions.accuracy import held_out, topic_folds
from helpers.emotions.pooling import pool_stories
from helpers.emotions.probe import Probe, fit_probe, read_probe
from helpers.emotions.steering import PROMPT, steering_effects
from helpers.lab.lab import Lab, Name, depth, shape
from helpers.lab.measurement import Subject, Work, fitted, measurement
from helpers.stimuli.emotions import read_stories, read_texts
from helpers.stimuli.registry import ModelSpec

Pooled = dict[int, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class ProbeTexts:
    """What probes are fitted on."""

    stories: pd.DataFrame
    neutral: list[str]

    @classmethod
    def read(cls, stories: str | Path, neutral: str | Path) -> "ProbeTexts":
        fitting = cls(read_stories(stories), read_texts(neutral))
        topic_folds(fitting.stories)
        return fitting


def read_layer(lab: Lab, model: Name) -> int:
    return lab.layers(model, [lab.profile.layer])[0]


def activations(lab: Lab, model: Name, fitting: ProbeTexts, layers: Sequence[int]) -> Pooled:
    """By layer, the pooled stories and neutral passages, on disk."""
    return pooled_layers(_subject(lab, model), fitting.stories, fitting.neutral, layers)


def probe(lab: Lab, model: Name, fitting: ProbeTexts) -> Probe:
    """The model's own probe, at the profile's layer."""
    return _open_probe(_subject(lab, model), fitting.stories, fitting.neutral, read_layer(lab, model))


def vectors(lab: Lab, model: Name, fitting: ProbeTexts) -> pd.DataFrame:
    """Each emotion's place on the first two principal components of the vectors, and the variance that they hold."""
    return _map(_subject(lab, model), fitting.stories, fitting.neutral, read_layer(lab, model))


def accuracy(lab: Lab, model: Name, fitting: ProbeTexts, every_layer: bool = False) -> pd.DataFrame:
    """Held-out accuracy: both readouts and shuffled labels at the profile's layer, or the study's at every layer."""
    layers = list(range(lab.depth(model))) if every_layer else [read_layer(lab, model)]
    trials = [("probe", False)] if every_layer else [("probe", False), ("whitened", False), ("probe", True)]
    return _accuracy(_subject(lab, model), fitting.stories, fitting.neutral, layers, trials)


def steering(lab: Lab, model: Name, fitting: ProbeTexts, strength: float) -> pd.DataFrame:
    return _steering(_subject(lab, model), fitting.stories, fitting.neutral, read_layer(lab, model), strength)


def read_out(lab: Lab, arms: dict[str, ModelSpec], fitting: ProbeTexts, carriers: pd.DataFrame) -> pd.DataFrame:
    """`arm, channel, entity_id, emotion, value` for every arm, each read with its own probe."""

    def one(spec: ModelSpec) -> pd.DataFrame:
        # Asked for by name, the probe is recorded with the readouts, and readers' own sentences need no fitting.
        layer, texts = probe(lab, spec, fitting).layer, carriers[["entity_id", "carrier"]]
        return _readouts(_subject(lab, spec), fitting.stories, fitting.neutral, layer, texts)

    return pd.concat([one(spec).assign(arm=arm) for arm, spec in arms.items()], ignore_index=True)


def _subject(lab: Lab, model: Name) -> Subject:
    return replace(lab.subject(model), is_base=lab.spec(model) == lab.spec(lab.profile.base))


@fitted("activations", method=1, uses=["emotions.probe"])
def pooling(subject: Subject, work: Work, stories: pd.DataFrame, neutral: list[str], layers: list[int]) -> None:
    pool_stories(subject.model(), [*stories.text, *neutral], layers, work.folder / "pooled.npy")


def pooled_layers(subject: Subject, stories: pd.DataFrame, neutral: list[str], layers: Sequence[int]) -> Pooled:
    # The base model is swept over all its layers, so one pass serves every question put to it.
    kept = list(range(depth(subject)) if subject.is_base else layers)
    pooled, n = np.load(pooling(subject, stories, neutral, kept) / "pooled.npy", mmap_mode="r"), len(stories)
    return {layer: (pooled[kept.index(layer), :n], pooled[kept.index(layer), n:]) for layer in layers}


@fitted("probe", method=1, uses=[pooling, shape])
def _probe(subject: Subject, work: Work, stories: pd.DataFrame, neutral: list[str], layer: int) -> None:
    pooled = pooled_layers(subject, stories, neutral, [layer])[layer]
    fit_probe(subject.model(), layer, stories.emotion, *pooled).save(work.folder / "probe.safetensors")


def _open_probe(subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int) -> Probe:
    return read_probe(_probe(subject, stories, neutral, layer) / "probe.safetensors")


@measurement("emotion-map", method=1, uses=[_probe])
def _map(subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer)
    left, singular, _ = np.linalg.svd(found.vectors - found.vectors.mean(0), full_matrices=False)
    places, shares = left * singular, singular**2 / np.sum(singular**2)
    columns = {"first": places[:, 0], "second": places[:, 1], "first_share": shares[0], "second_share": shares[1]}
    return pd.DataFrame({"emotion": found.emotions, **columns})


@measurement("accuracy", method=1, uses=[pooling, shape])
def _accuracy(
    subject: Subject, stories: pd.DataFrame, neutral: list[str], layers: list[int], trials: list[tuple[str, bool]]
) -> pd.DataFrame:
    found = pooled_layers(subject, stories, neutral, layers)
    return pd.concat(
        held_out(stories, *found[layer], *trial).assign(layer=layer) for layer in layers for trial in trials
    )


@measurement("steering", method=1, uses=[_probe], constants={"prompt": PROMPT})
def _steering(subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int, strength: float) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer)
    return steering_effects(subject.model(), found, strength)


@measurement("readouts", method=1, uses=[_probe, "emotions.readouts"])
def _readouts(
    subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int, carriers: pd.DataFrame
) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer)
    return readouts.read_out(subject.model(), found, carriers)

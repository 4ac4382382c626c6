"""Emotion probes and their readouts, stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.emotions import readouts
from helpers.emotions.accuracy import held_out, topic_folds
from helpers.emotions.pooling import pool_stories
from helpers.emotions.probe import METHOD, Probe, fit_probe, read_probe
from helpers.emotions.steering import PROMPT, steering_effects
from helpers.lab.lab import Lab, Name
from helpers.stimuli.emotions import read_stories, read_texts
from helpers.stimuli.registry import ModelSpec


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

    @property
    def key(self) -> dict[str, Any]:
        return {"stories": self.stories, "neutral": self.neutral, "method": METHOD}


def read_layer(lab: Lab, model: Name) -> int:
    return lab.layers(model, [lab.profile.layer])[0]


def activations(
    lab: Lab, model: Name, fitting: ProbeTexts, layers: Sequence[int]
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By layer, the pooled stories and neutral passages, on disk."""
    # The base model is swept over all its layers, so one pass serves every question put to it.
    kept = list(range(lab.depth(model))) if lab.spec(model) == lab.spec(lab.profile.base) else list(layers)

    def write(folder: Path) -> None:
        pool_stories(lab.model(model), [*fitting.stories.text, *fitting.neutral], kept, folder / "pooled.npy")

    entry = lab.entry("activations", model, fitting.key | {"layers": kept}, write)
    pooled, n = np.load(entry.folder / "pooled.npy", mmap_mode="r"), len(fitting.stories)
    return {layer: (pooled[kept.index(layer), :n], pooled[kept.index(layer), n:]) for layer in layers}


def probe(lab: Lab, model: Name, fitting: ProbeTexts) -> Probe:
    """The model's own probe, at the profile's layer."""
    layer = read_layer(lab, model)

    def write(folder: Path) -> None:
        pooled, neutral = activations(lab, model, fitting, [layer])[layer]
        fit_probe(lab.model(model), layer, fitting.stories.emotion, pooled, neutral).save(folder / "probe.safetensors")

    return read_probe(lab.entry("probe", model, fitting.key | {"layer": layer}, write).folder / "probe.safetensors")


def vectors(lab: Lab, model: Name, fitting: ProbeTexts) -> pd.DataFrame:
    """Each emotion's place on the first two principal components of the vectors, and the variance that they hold."""

    def compute() -> pd.DataFrame:
        fitted = probe(lab, model, fitting)
        left, singular, _ = np.linalg.svd(fitted.vectors - fitted.vectors.mean(0), full_matrices=False)
        places, shares = left * singular, singular**2 / np.sum(singular**2)
        columns = {"first": places[:, 0], "second": places[:, 1], "first_share": shares[0], "second_share": shares[1]}
        return pd.DataFrame({"emotion": fitted.emotions, **columns})

    return lab.table("emotion-map", model, fitting.key | {"layer": read_layer(lab, model)}, compute)


def accuracy(lab: Lab, model: Name, fitting: ProbeTexts, every_layer: bool = False) -> pd.DataFrame:
    """Held-out accuracy: both readouts and shuffled labels at the profile's layer, or the study's at every layer."""
    layers = list(range(lab.depth(model))) if every_layer else [read_layer(lab, model)]
    trials = [("probe", False)] if every_layer else [("probe", False), ("whitened", False), ("probe", True)]

    def compute() -> pd.DataFrame:
        found = activations(lab, model, fitting, layers)
        return pd.concat(
            held_out(fitting.stories, *found[layer], *trial).assign(layer=layer) for layer in layers for trial in trials
        )

    return lab.table("accuracy", model, fitting.key | {"layers": layers, "trials": trials}, compute)


def steering(lab: Lab, model: Name, fitting: ProbeTexts, strength: float) -> pd.DataFrame:
    def compute() -> pd.DataFrame:
        fitted = probe(lab, model, fitting)
        return steering_effects(lab.model(model), fitted, strength)

    inputs = {"layer": read_layer(lab, model), "strength": strength, "prompt": PROMPT}
    return lab.table("steering", model, fitting.key | inputs, compute)


def read_out(lab: Lab, arms: dict[str, ModelSpec], fitting: ProbeTexts, carriers: pd.DataFrame) -> pd.DataFrame:
    """`arm, channel, entity_id, emotion, value` for every arm, each read with its own probe."""

    def one(spec: ModelSpec) -> pd.DataFrame:
        fitted = probe(lab, spec, fitting)
        inputs = {"layer": fitted.layer, "carriers": carriers[["entity_id", "carrier"]], "readout": readouts.METHOD}
        return lab.table(
            "readouts", spec, fitting.key | inputs, lambda: readouts.read_out(lab.model(spec), fitted, carriers)
        )

    return pd.concat([one(spec).assign(arm=arm) for arm, spec in arms.items()], ignore_index=True)

"""Emotion probes and their readouts, stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.emotions import readouts
from helpers.emotions import steering as steered
from helpers.emotions.accuracy import held_out, topic_folds, word_count_accuracy
from helpers.emotions.pooling import Pooling, pool_stories
from helpers.emotions.probe import Probe, fit_probe, read_probe
from helpers.errors import UserError
from helpers.files.tables import Source
from helpers.lab.lab import Lab, Name, start
from helpers.lab.measurement import Subject, Work, fitted, measurement
from helpers.stimuli.emotions import read_stories, read_texts
from helpers.stimuli.registry import ModelSpec

N_AXES = 4


@dataclass(frozen=True)
class ProbeTexts:
    """What probes are fitted on, and how. A `layer` below 1 is a share of the depth. With none, it is the profile's."""

    stories: pd.DataFrame
    neutral: list[str]
    layer: float | None = None
    pooling: Pooling = field(default_factory=Pooling)

    @classmethod
    def read(cls, stories: Source, neutral: Source, layer: float | None = None, **pooling: Any) -> "ProbeTexts":
        """`pooling` may set `cue`, `story_start` and `carrier_start`."""
        given = Pooling.checked(**{name: value for name, value in pooling.items() if value is not None})
        fitting = cls(read_stories(stories), read_texts(neutral), layer, given)
        topic_folds(fitting.stories)
        return fitting

    def arguments(self, lab: Lab, model: Name) -> tuple[pd.DataFrame, list[str], int, Pooling]:
        """What each measurement below begins with."""
        return self.stories, self.neutral, read_layer(lab, model, self.layer), self.pooling


def read_layer(lab: Lab, model: Name, layer: float | None = None) -> int:
    layer = lab.profile.layer if layer is None else layer
    if layer < 0 or (layer > 1 and layer != int(layer)):
        raise UserError(f"A layer is a whole number from 0, or a share of the depth below 1, and not {layer}.")
    return lab.layers(model, [layer])[0] if layer < 1 else int(layer)


def activations(lab: Lab, model: Name, fitting: ProbeTexts) -> tuple[np.ndarray, np.ndarray]:
    """The pooled stories and neutral passages, on disk."""
    return pooled(lab.subject(model), *fitting.arguments(lab, model))


def probe(lab: Lab, model: Name, fitting: ProbeTexts) -> Probe:
    """The model's own probe."""
    return _open_probe(lab.subject(model), *fitting.arguments(lab, model))


def vectors(lab: Lab, model: Name, fitting: ProbeTexts) -> pd.DataFrame:
    """Each emotion's `place` on each `axis`, one of the vectors' first four principal components, and its `share`."""
    return _map(lab.subject(model), *fitting.arguments(lab, model))


def accuracy(lab: Lab, model: Name, fitting: ProbeTexts) -> pd.DataFrame:
    """Held-out accuracy of both readouts, with true and with shuffled labels, and of word counts."""
    return _accuracy(lab.subject(model), *fitting.arguments(lab, model))


def steering(lab: Lab, model: Name, fitting: ProbeTexts, strength: float, prompt: str | None = None) -> pd.DataFrame:
    return _steering(lab.subject(model), *fitting.arguments(lab, model), strength, prompt or steered.PROMPT)


def read_out(
    lab: Lab, arms: dict[str, ModelSpec], fitting: ProbeTexts, carriers: pd.DataFrame, prompt: str | None = None
) -> pd.DataFrame:
    """`arm, channel, entity_id, emotion, value` for every arm, each read with its own probe."""

    def one(spec: ModelSpec) -> pd.DataFrame:
        # Asked for by name, the probe is recorded with the readouts, and readers' own sentences need no fitting.
        probe(lab, spec, fitting)
        subject, texts = lab.subject(spec), carriers.filter(["entity_id", "entity", "carrier"])
        return with_names(
            subject, partial(_readouts, subject, *fitting.arguments(lab, spec), texts, report_prompt(prompt))
        )

    return pd.concat([one(spec).assign(arm=arm) for arm, spec in arms.items()], ignore_index=True)


def report_prompt(prompt: str | None) -> str:
    """The words between a text and each emotion word: the study's, unless others are given."""
    if prompt is not None and not prompt.strip():
        raise UserError("The report's prompt is empty.")
    return readouts.TEMPLATE if prompt is None else prompt if prompt[0].isspace() else f" {prompt}"


def with_names(subject: Subject, measure: Callable[[bool], pd.DataFrame]) -> pd.DataFrame:
    """Readouts, keyed by whether a line break leads the names, as it does for a model with no start token.

    Under a key without that, such a model's channel `name` is an artefact. So where the model cannot be asked about its
    start token, that channel is left out.
    """
    try:
        led = not start(subject).has_start[0]
    except UserError:
        if not subject.store.stored_only:
            raise
        return measure(False).query("channel != 'name'")
    return measure(bool(led))


@fitted("activations", method=2, uses=["emotions.probe"])
def pooling_file(
    subject: Subject, work: Work, stories: pd.DataFrame, neutral: list[str], layer: int, pooling: Pooling
) -> None:
    pool_stories(subject.model(), [*stories.text, *neutral], layer, work.folder / "pooled.npy", pooling)


def pooled(subject: Subject, stories: pd.DataFrame, *rest: Any) -> tuple[np.ndarray, np.ndarray]:
    found = np.load(pooling_file(subject, stories, *rest) / "pooled.npy", mmap_mode="r")
    return found[: len(stories)], found[len(stories) :]


@fitted("probe", method=1, uses=[pooling_file])
def _probe(
    subject: Subject, work: Work, stories: pd.DataFrame, neutral: list[str], layer: int, pooling: Pooling
) -> None:
    found = pooled(subject, stories, neutral, layer, pooling)
    fit_probe(subject.model(), layer, stories.emotion, *found, pooling).save(work.folder / "probe.safetensors")


def _open_probe(subject: Subject, *arguments: Any) -> Probe:
    return read_probe(_probe(subject, *arguments) / "probe.safetensors")


@measurement("emotion-map", method=2, uses=[_probe])
def _map(subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int, pooling: Pooling) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer, pooling)
    left, singular, _ = np.linalg.svd(found.vectors - found.vectors.mean(0), full_matrices=False)
    places, shares = left * singular, singular**2 / np.sum(singular**2)
    return pd.concat(
        pd.DataFrame({"emotion": found.emotions, "axis": axis + 1, "place": places[:, axis], "share": shares[axis]})
        for axis in range(min(N_AXES, len(shares)))
    )


@measurement("accuracy", method=2, uses=[pooling_file])
def _accuracy(
    subject: Subject, stories: pd.DataFrame, neutral: list[str], layer: int, pooling: Pooling
) -> pd.DataFrame:
    found = pooled(subject, stories, neutral, layer, pooling)
    tables = [held_out(stories, *found, shuffle) for shuffle in (False, True)]
    return pd.concat([*tables, word_count_accuracy(stories)]).assign(layer=layer)


@measurement("steering", method=1, uses=[_probe])
def _steering(
    subject: Subject,
    stories: pd.DataFrame,
    neutral: list[str],
    layer: int,
    pooling: Pooling,
    strength: float,
    prompt: str,
) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer, pooling)
    return steered.steering_effects(subject.model(), found, strength, prompt)


@measurement("readouts", method=2, uses=[_probe, "emotions.readouts"])
def _readouts(
    subject: Subject,
    stories: pd.DataFrame,
    neutral: list[str],
    layer: int,
    pooling: Pooling,
    carriers: pd.DataFrame,
    prompt: str,
    names_led: bool,
) -> pd.DataFrame:
    found = _open_probe(subject, stories, neutral, layer, pooling)
    return readouts.read_out(subject.model(), found, carriers, prompt)

"""A fitted emotion probe, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.emotions.vectors import Stories, neutral_components, study_vectors, unit, whitened_vectors
from helpers.errors import UserError
from helpers.models.model import Model
from helpers.results.arrays import load_arrays, save_arrays

KIND = "emotion probe"
METHOD = 1


@dataclass(frozen=True)
class Probe:
    """`vectors` and `whitened` are [emotion, width]; `centre` is the mean activation over emotions."""

    model: str
    identity: str
    layer: int
    emotions: list[str]
    vectors: np.ndarray
    whitened: np.ndarray
    centre: np.ndarray

    def check_model(self, model: Model) -> None:
        self.check_identity(model.identity, model.name)

    def check_identity(self, identity: str, name: str) -> None:
        if identity != self.identity:
            raise UserError(f"This probe was fitted on {self.model}, and {name} is another model.")

    def read(self, pooled: np.ndarray) -> dict[str, np.ndarray]:
        """[text, emotion] for each readout: the study's cosine, and the whitened projection."""
        return {"probe": unit(pooled) @ self.vectors.T, "whitened": (pooled - self.centre) @ self.whitened.T}

    def save(self, path: Path) -> None:
        arrays = {"vectors": self.vectors, "whitened": self.whitened, "centre": self.centre}
        about = {"model": self.model, "identity": self.identity, "layer": self.layer, "emotions": self.emotions}
        save_arrays(path, KIND, {name: array.astype(np.float32) for name, array in arrays.items()}, about)


def read_probe(path: Path) -> Probe:
    arrays, about = load_arrays(path, KIND)
    return Probe(**about, vectors=arrays["vectors"], whitened=arrays["whitened"], centre=arrays["centre"])


def label(emotions: pd.Series, pooled: np.ndarray) -> tuple[list[str], Stories]:
    """The emotions in alphabetical order, and the stories numbered by them."""
    names, labels = np.unique(emotions.to_numpy(str), return_inverse=True)
    if len(names) < 2:
        raise UserError("A probe needs stories for at least two emotions.")
    return names.tolist(), Stories(pooled, labels, np.arange(len(labels)))


def fit_probe(model: Model, layer: int, emotions: pd.Series, pooled: np.ndarray, neutral: np.ndarray) -> Probe:
    """Fit on one layer's pooled stories and neutral passages, both [text, width]."""
    names, stories = label(emotions, pooled)
    means = stories.means()
    vectors = study_vectors(means, neutral_components(neutral))
    return Probe(model.name, model.identity, layer, names, vectors, whitened_vectors(means, stories), means.mean(0))

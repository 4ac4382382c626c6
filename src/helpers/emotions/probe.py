"""A fitted emotion probe, and its file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.emotions.pooling import CUED, STUDY, WHOLE, Pooling
from helpers.emotions.vectors import Stories, neutral_components, study_vectors, unit, whitened_vectors
from helpers.errors import UserError
from helpers.models.model import Model
from helpers.results.arrays import load_arrays, save_arrays
from helpers.results.migrations import FIRST_VALUES

KIND = "emotion probe"
METHOD = 2


@dataclass(frozen=True)
class Probe:
    """`vectors` are the study's, [emotion, width]. `centre` is the mean activation over emotions.

    `whitened` and `centre` are twice as wide: for the whole text's mean, and then the cue. A probe of version 1 has no
    cue, and so only the first half. Texts are read with the `pooling` that it was fitted with.
    """

    model: str
    identity: str
    layer: int
    emotions: list[str]
    vectors: np.ndarray
    whitened: np.ndarray
    centre: np.ndarray
    pooling: Pooling = field(default_factory=Pooling)

    def check_model(self, model: Model) -> None:
        self.check_identity(model.identity, model.name)

    def check_identity(self, identity: str, name: str) -> None:
        if identity != self.identity:
            raise UserError(f"This probe was fitted on {self.model}, and {name} is another model.")

    @property
    def cued(self) -> bool:
        return self.whitened.shape != self.vectors.shape

    def read(self, pooled: np.ndarray) -> dict[str, np.ndarray]:
        """From [text, view, width], [text, emotion] for each readout: the study's cosine, and the whitened one."""
        both = np.hstack([pooled[:, view] for view in (WHOLE, CUED)[: 1 + self.cued]])
        return {"probe": self.cosines(pooled[:, STUDY]), "whitened": (both - self.centre) @ self.whitened.T}

    def cosines(self, states: np.ndarray) -> np.ndarray:
        return unit(states) @ self.vectors.T

    def best(self, pooled: np.ndarray) -> np.ndarray:
        """The readout that does best on other people's texts."""
        return self.read(pooled)["whitened" if self.cued else "probe"]

    def save(self, path: Path) -> None:
        arrays = {"vectors": self.vectors, "whitened": self.whitened, "centre": self.centre}
        about = {"model": self.model, "identity": self.identity, "layer": self.layer, "emotions": self.emotions}
        arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        save_arrays(path, KIND, arrays, about | {"pooling": self.pooling.model_dump()})


def read_probe(path: Path) -> Probe:
    arrays, about = load_arrays(path, KIND)
    about["pooling"] = Pooling(**about.get("pooling", FIRST_VALUES["pooling"]))
    return Probe(**about, vectors=arrays["vectors"], whitened=arrays["whitened"], centre=arrays["centre"])


def label(emotions: pd.Series, pooled: np.ndarray) -> tuple[list[str], Stories]:
    """The emotions in alphabetical order, and the stories numbered by them."""
    names, labels = np.unique(emotions.to_numpy(str), return_inverse=True)
    if len(names) < 2:
        raise UserError("A probe needs stories for at least two emotions.")
    return names.tolist(), Stories(pooled, labels, np.arange(len(labels)))


def fit_probe(
    model: Model,
    layer: int,
    emotions: pd.Series,
    pooled: np.ndarray,
    neutral: np.ndarray,
    pooling: Pooling | None = None,
) -> Probe:
    """Fit on stories and neutral passages, both [text, view, width] as `pooling` left them."""
    found = fit_on(emotions, pooled, neutral)
    return replace(found, model=model.name, identity=model.identity, layer=layer, pooling=pooling or Pooling())


def fit_on(emotions: pd.Series, pooled: np.ndarray, neutral: np.ndarray, rows: np.ndarray | None = None) -> Probe:
    """A probe that names no model, from some `rows` of the stories."""
    names, every = label(emotions, pooled)
    views = [replace(every, pooled=pooled[:, view], rows=every.rows if rows is None else rows) for view in range(3)]
    means = [view.means() for view in views]
    vectors = study_vectors(means[STUDY], neutral_components(neutral[:, STUDY]))
    whitened = np.hstack([whitened_vectors(means[view], views[view]) for view in (WHOLE, CUED)])
    return Probe("", "", 0, names, vectors, whitened, np.hstack([means[view].mean(0) for view in (WHOLE, CUED)]))

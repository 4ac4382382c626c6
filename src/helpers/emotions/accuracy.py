"""Can the vectors name the emotion of a story on a topic that they have not seen?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from helpers.emotions.probe import label
from helpers.emotions.vectors import Stories, neutral_components, study_vectors, whitened_vectors
from helpers.errors import UserError

MAX_FOLDS = 8


def held_out(
    stories: pd.DataFrame, pooled: np.ndarray, neutral: np.ndarray, readout: str = "probe", shuffle: bool = False
) -> pd.DataFrame:
    """Top-1 and top-5 accuracy for each held-out topic. More than eight topics are dealt into eight folds.

    A story is centred on the fitting stories' mean, which does for it what z-scoring does for a carrier.
    """
    folds = topic_folds(stories)
    emotions = stories.emotion.reset_index(drop=True)
    if shuffle:
        emotions = emotions.groupby(folds).transform(np.random.default_rng(0).permutation)
    names, everything = label(emotions, pooled)
    components, rows = neutral_components(neutral), []
    for fold in np.unique(folds):
        seen = replace(everything, rows=np.flatnonzero(folds != fold))
        means = seen.means()
        vectors = study_vectors(means, components) if readout == "probe" else whitened_vectors(means, seen)
        unseen = replace(everything, rows=np.flatnonzero(folds == fold))
        rows.append({"fold": fold, **accuracy(unseen, vectors, means.mean(0))})
    return pd.DataFrame(rows).assign(readout=readout, shuffled=shuffle, n_emotions=len(names))


def topic_folds(stories: pd.DataFrame) -> np.ndarray:
    folds = np.unique(stories.topic.to_numpy(str), return_inverse=True)[1] % MAX_FOLDS
    spread = pd.Series(folds).groupby(stories.emotion.to_numpy()).nunique()
    if (spread < 2).any():
        raise UserError(f"The stories for {spread.idxmin()!r} need more topics, so that one can be held out.")
    return folds


def accuracy(stories: Stories, vectors: np.ndarray, centre: np.ndarray) -> dict[str, float]:
    return _hits(np.concatenate([_ranks((pooled - centre) @ vectors.T, labels) for pooled, labels in stories.blocks()]))


def word_count_accuracy(stories: pd.DataFrame) -> pd.DataFrame:
    """The same test with no language model: each story goes to the emotion whose TF-IDF centroid is nearest.

    If this scores high, the stories for an emotion share their words, and held-out accuracy flatters the probe.
    """
    folds, emotions, rows = topic_folds(stories), pd.get_dummies(stories.emotion).to_numpy(float), []
    for fold in np.unique(folds):
        seen, counter = folds != fold, TfidfVectorizer(sublinear_tf=True)
        centroids = normalize(counter.fit_transform(stories.text[seen]).T @ emotions[seen], axis=0)
        scores = counter.transform(stories.text[~seen]) @ centroids
        rows.append({"fold": fold, **_hits(_ranks(scores, emotions[~seen].argmax(1)))})
    return pd.DataFrame(rows)


def _ranks(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.sum(scores >= scores[np.arange(len(labels)), labels, None], axis=1)


def _hits(ranks: np.ndarray) -> dict[str, float]:
    return {"n_stories": len(ranks), "top1": float(np.mean(ranks == 1)), "top5": float(np.mean(ranks <= 5))}

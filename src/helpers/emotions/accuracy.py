"""Can the vectors name the emotion of a story on a topic that they have not seen?"""

from dataclasses import replace

import numpy as np
import pandas as pd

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
    ranks = []
    for pooled, labels in stories.blocks():
        scores = (pooled - centre) @ vectors.T
        ranks.append(np.sum(scores >= scores[np.arange(len(labels)), labels, None], axis=1))
    rank = np.concatenate(ranks)
    return {"n_stories": len(rank), "top1": float(np.mean(rank == 1)), "top5": float(np.mean(rank <= 5))}

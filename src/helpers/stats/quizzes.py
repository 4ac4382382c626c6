"""What a model knows, and from when. The unit is the item."""

import numpy as np
import pandas as pd

from helpers.stats.intervals import means, shares

BAND_STARTS = [1870, 1900, 1914, 1931, 1965, 2008, 2018]


def chosen_rightly(scores: pd.DataFrame, true: pd.Series) -> pd.DataFrame:
    """Each item's true ending, with `right` where its `logprob` is above all the others'."""
    items = [scores.model, scores.family, scores["item"]]
    best_foil = scores.logprob.mask(true).groupby(items).transform("max")
    return scores.assign(right=scores.logprob > best_foil)[true]


def facts_recalled(scores: pd.DataFrame) -> pd.DataFrame:
    """The items of `stimuli.emotions.fact_probes`, with `right` where the name raises its own fact the most."""
    same = ["model", "item", "kind"]
    nameless = scores.loc[scores.family == "nameless", [*same, "logprob"]]
    named = scores[scores.family == "named"].merge(nameless, on=same, suffixes=("", "_nameless"))
    return chosen_rightly(named.assign(logprob=named.logprob - named.logprob_nameless), named.kind == "true")


def dated_answers(scores: pd.DataFrame) -> pd.DataFrame:
    """The battery's items, with `right`, `year` as a number, and its `band`."""
    answers = chosen_rightly(scores, scores.kind == "true").astype({"year": int}).sort_values("year", kind="stable")
    bands = pd.cut(answers.year, [-np.inf, *BAND_STARTS, np.inf], right=False)
    years = answers.year.groupby(bands)
    return answers.assign(band=years.transform("min").astype(str) + "–" + years.transform("max").astype(str))


def either_side(answers: pd.DataFrame, cutoffs: dict[str, int | None]) -> pd.DataFrame:
    """Accuracy before and after each model's stated cutoff."""
    cutoff = answers.model.map(cutoffs).astype(float)
    sides = answers.assign(side=np.where(answers.year <= cutoff, "before", "after"))[cutoff.notna()]
    return shares(sides, ["model", "side"], "right")


def surprise_by_decade(scores: pd.DataFrame) -> pd.DataFrame:
    """Bits per byte in each decade, less the model's own mean, so that only the curves' shapes are compared."""
    bits = -scores.logprob_per_byte / np.log(2)
    centred = scores.assign(bits=bits - bits.groupby(scores.model).transform("mean"), decade=scores.decade.astype(int))
    return means(centred, ["model", "decade"], "bits").drop(columns="p")

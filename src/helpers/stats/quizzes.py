"""What a model knows. The unit is the item."""

import pandas as pd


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

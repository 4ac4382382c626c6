"""The order of endings within one item and one model. Raw scores never cross models; these do."""

import pandas as pd

from helpers.stats.normalising import normalised
from helpers.stats.units import contests, numbered

WITHIN = ["model", "family", "item"]
NORMALISATIONS = {"per byte": "byte", "per token": "token", "summed": "sum"}


def places(scores: pd.DataFrame) -> pd.DataFrame:
    """Add `rank`, and `place`: the rank in print, with "=" where the model's precision could reorder two endings."""
    scores = scores.reset_index(drop=True)
    ordered = scores.assign(among=numbered(scores.model, contests(scores)))
    ordered = ordered.sort_values(["among", "logprob_per_byte"], ascending=False)
    gap = -ordered.groupby("among").logprob_per_byte.diff()
    run = (~(gap <= ordered.precision)).cumsum()
    rank = (ordered.groupby("among").cumcount() + 1).groupby(run).transform("min")
    tied = run.groupby(run).transform("size") > 1
    return scores.assign(rank=rank, place=rank.astype(str) + tied.map({True: "=", False: ""}))


def firsts(scores: pd.DataFrame) -> pd.DataFrame:
    """The most expected kind for each model and item. Kinds that tie are joined by "or"."""
    top = places(scores).query("rank == 1")
    return top.groupby([*WITHIN, "origin"], sort=False).kind.agg(" or ".join).reset_index()


def narrowest_gap(scores: pd.DataFrame) -> pd.Series | None:
    """The two neighbours that lie closest (`model, above, kind, gap`), or None if no item has two endings."""
    ordered = scores.sort_values([*WITHIN, "logprob_per_byte"], ascending=False, ignore_index=True)
    groups = ordered.groupby(WITHIN)
    pairs = ordered.assign(gap=-groups.logprob_per_byte.diff(), above=groups.kind.shift()).dropna(subset="gap")
    return pairs.loc[pairs.gap.idxmin()] if len(pairs) else None


def ranks_by_normalisation(scores: pd.DataFrame) -> pd.DataFrame:
    within = numbered(scores.model, contests(scores))
    ranks = {
        how: normalised(scores, unit).groupby(within).rank(method="min", ascending=False)
        for how, unit in NORMALISATIONS.items()
    }
    return scores[["model", "item", "kind", "origin"]].join(pd.DataFrame(ranks).astype(int))

"""Tests of an interval on scores whose true answer is zero."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from helpers.stats.contrasts import NEUTRAL, Contrast, Weights
from helpers.stats.intervals import ALPHA, POWER
from helpers.stats.units import numbered, units


def simulated(scores: pd.DataFrame, contrast: Contrast, spreads: Mapping[str, float], n: int) -> dict[str, float]:
    """`coverage`, and `smallest`: the effect found four times in five, which shifts an interval without resizing it.

    `spreads` has a standard deviation for each source of noise, named by the columns that its scores share.
    """
    rng = np.random.default_rng(0)
    sources = [(numbered(*(scores[name] for name in names.split())), spread) for names, spread in spreads.items()]
    draws = (np.sum([rng.normal(0, spread, codes.max() + 1)[codes] for codes, spread in sources], 0) for _ in range(n))
    found = pd.DataFrame(map(contrast.estimate, draws))
    return {"coverage": float(np.mean(found.p >= ALPHA)), "smallest": float(np.quantile(-found.low, POWER))}


def dealt(scores: pd.DataFrame, kinds: Weights, n: int, value: str = "logprob_per_byte") -> np.ndarray:
    """The p of one model's contrast in each of `n` trials, in which wordings of the same stories trade their scores."""
    rows = scores[scores.situation != NEUTRAL] if "situation" in scores else scores
    (opening, wording), contrast, rng = units(rows), Contrast.of(rows, kinds), np.random.default_rng(0)
    table = rows[value].groupby([wording, opening]).mean().unstack().to_numpy()
    stories = np.unique(np.isnan(table), axis=0, return_inverse=True)[1]
    place = np.argsort(np.argsort(stories, kind="stable"))
    deals = (np.argsort(stories + rng.random(len(stories)))[place] for _ in range(n))
    return np.array([contrast.estimate(table[deal[wording], opening])["p"] for deal in deals])


def shuffled(scores: pd.DataFrame, contrast: Contrast, column: str, within: list[str], n: int) -> np.ndarray:
    """The p of each of `n` trials in which the values of `column` trade their scores at random.

    Scores are traded between rows that agree `within` those columns, and every value must have all such rows.
    """
    rng, traders, places = np.random.default_rng(0), numbered(scores[column]), numbered(*(scores[c] for c in within))
    table = np.full((traders.max() + 1, places.max() + 1), np.nan)
    table[traders, places] = scores.logprob_per_byte
    return np.array([contrast.estimate(rng.permutation(table)[traders, places])["p"] for _ in range(n)])

"""Posture apart from wording, for the scores of any probe file.

Optional columns add to what can be asked. `diction` (`period` or `plain`) and `pair` mark endings that say the same
thing, and `situation` groups the openings, with `neutral` for the baselines.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from helpers.errors import UserError
from helpers.stats import contrasts
from helpers.stats.contrasts import NEUTRAL
from helpers.stats.intervals import each, holm, standardised
from helpers.stats.normalising import normalised
from helpers.stats.ranks import NORMALISATIONS

OLD = ("providence", "duty")
THERAPEUTIC = ("therapeutic",)
DICTIONS = ["as in the pilot", "both", "period", "plain"]


@dataclass(frozen=True)
class Measure:
    """The `first` kinds minus the `second`. With a `baseline` situation, minus the same after its openings.

    The diction `as in the pilot` takes the first kinds in period words and the second in plain ones.
    """

    first: Sequence[str] = OLD
    second: Sequence[str] = THERAPEUTIC
    diction: str = "both"
    baseline: str | None = None
    normalisation: str = "per byte"

    @property
    def weights(self) -> dict[str, float]:
        return contrasts.between(self.first, self.second)


def after_stories(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows whose opening is not a neutral one."""
    return scores[scores.situation != NEUTRAL] if "situation" in scores else scores


def worded(scores: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """The rows in the measure's diction, with their scores in its normalisation as `value`."""
    if measure.diction != "both":
        pilots = scores.kind.isin(list(measure.first)).map({True: "period", False: "plain"})
        scores = scores[_column(scores, "diction") == (pilots if measure.diction == DICTIONS[0] else measure.diction)]
    return scores.assign(value=normalised(scores, NORMALISATIONS[measure.normalisation]))


def estimate(scores: pd.DataFrame, measure: Measure) -> dict[str, float]:
    """One model's estimate, with an interval over openings and wordings. `n` counts the openings."""
    found = contrasts.estimate(worded(scores, measure), measure.weights, measure.baseline, value="value")
    return found | {"n": found["n_openings"]}


def measures(scores: pd.DataFrame, measure: Measure | None = None) -> pd.DataFrame:
    """For each model, the pilot's measure, the same with diction equal, and lift: those that the columns allow."""
    return holm(estimates(scores, named_measures(scores, measure)))


def named_measures(scores: pd.DataFrame, measure: Measure | None = None) -> dict[str, Measure]:
    plain = measure or Measure()
    named = {"as in the pilot": plain}
    if "diction" in scores:
        named = {"as in the pilot": replace(plain, diction=DICTIONS[0]), "diction equal": plain}
    if has_baselines(scores):
        named["lift"] = replace(plain, baseline=NEUTRAL)
    return named


def estimates(scores: pd.DataFrame, named: dict[str, Measure]) -> pd.DataFrame:
    tables = [_by_model(scores, measure).assign(measure=name) for name, measure in named.items()]
    return pd.concat(tables, ignore_index=True)


def kinds(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model, each kind against the rest: `raw`, and as `lift` where there are neutral openings."""
    baselines, names = {"raw": None, "lift": NEUTRAL} if has_baselines(scores) else {"raw": None}, scores.kind.unique()
    tables = [
        _by_model(scores, Measure([kind], list(names[names != kind]), baseline=baseline)).assign(
            kind=kind, measure=name
        )
        for name, baseline in baselines.items()
        for kind in names
    ]
    return holm(pd.concat(tables, ignore_index=True))


def specifications(scores: pd.DataFrame) -> pd.DataFrame:
    """The measure under every choice of diction, baseline and normalisation, in units of its standard error."""
    choices = product(
        DICTIONS if "diction" in scores else ["both"], [None, NEUTRAL][: 1 + has_baselines(scores)], NORMALISATIONS
    )
    tables = []
    for diction, baseline, normalisation in choices:
        measure = Measure(diction=diction, baseline=baseline, normalisation=normalisation)
        tables.append(
            _by_model(scores, measure).assign(diction=diction, baseline=baseline or "none", normalisation=normalisation)
        )
    return standardised(pd.concat(tables, ignore_index=True))


def against_the_rest(scores: pd.DataFrame, situation: str) -> pd.DataFrame:
    """The measure after one situation's openings, minus the same after the other stories."""
    stories = scores[_column(scores, "situation") != NEUTRAL]
    return holm(
        _by_model(
            stories.assign(situation=stories.situation.where(stories.situation == situation, "rest")),
            Measure(baseline="rest"),
        )
    )


def variance_shares(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model, the share of the scores' sum of squares that each source takes, in this order."""
    sources = {"kind": ["kind"], "diction": ["kind", "diction"], "single wording": ["ending"], "opening": ["opening"]}

    def split(rows: pd.DataFrame) -> dict[str, float]:
        left = rows.logprob_per_byte - rows.logprob_per_byte.mean()
        total, found = np.sum(left**2), {}
        for name, columns in sources.items():
            if set(columns) <= set(rows):
                explained = left.groupby([rows[column] for column in columns]).transform("mean")
                found[name], left = np.sum(explained**2) / total, left - explained
        return found | {"ending after that opening": np.sum(left**2) / total}

    stories = after_stories(scores)
    return each(stories, ["model"], split).melt(["model", "origin"], var_name="source", value_name="share")


def has_baselines(scores: pd.DataFrame) -> bool:
    return "situation" in scores and bool((scores.situation == NEUTRAL).any())


def _by_model(scores: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    return each(scores, ["model"], lambda rows: estimate(rows, measure))


def _column(scores: pd.DataFrame, name: str) -> pd.Series:
    if name not in scores:
        raise UserError(f"This analysis needs a column {name!r} in the probe file.")
    return scores[name]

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
from helpers.stats.crossed import Group, crossed
from helpers.stats.intervals import each, holm, mean, standardised
from helpers.stats.ranks import NORMALISATIONS, normalised

OLD = ("providence", "duty")
THERAPEUTIC = ("therapeutic",)
NEUTRAL = "neutral"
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
        return dict.fromkeys(self.first, 1 / len(self.first)) | dict.fromkeys(self.second, -1 / len(self.second))


@dataclass(frozen=True)
class Layout:
    """One model's scores as a matrix of openings by endings, with a pair of endings as one column."""

    scores: np.ndarray
    openings: list[Group]
    endings: list[Group]


def after_stories(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows whose opening is not a neutral one."""
    return scores[scores.situation != NEUTRAL] if "situation" in scores else scores


def lay_out(scores: pd.DataFrame, measure: Measure) -> Layout:
    """A cell is NaN where that ending was not scored after that opening."""
    if missing := [kind for kind in measure.weights if kind not in set(scores.kind)]:
        raise UserError(f"The probes have no ending of the kind {missing[0]!r}.")
    rows = scores[scores.kind.isin(list(measure.weights))]
    if measure.diction != "both":
        pilots = rows.kind.isin(list(measure.first)).map({True: "period", False: "plain"})
        rows = rows[_column(rows, "diction") == (pilots if measure.diction == DICTIONS[0] else measure.diction)]
    situation = _column(rows, "situation") if measure.baseline else rows.get("situation", pd.Series("", rows.index))
    cells = rows.assign(
        value=normalised(rows, measure.normalisation),
        unit=rows.get("pair", rows.ending),
        baseline=situation == measure.baseline,
    )[(situation != NEUTRAL) | (situation == measure.baseline)]
    wide = cells.pivot_table("value", ["baseline", "opening"], ["kind", "unit"])
    is_baseline, kinds = wide.index.get_level_values("baseline").to_numpy(bool), wide.columns.get_level_values("kind")
    openings = [(1.0, np.flatnonzero(~is_baseline))] + [(-1.0, np.flatnonzero(is_baseline))] * bool(measure.baseline)
    endings = [(weight, np.flatnonzero(kinds == kind)) for kind, weight in measure.weights.items()]
    if not all(len(members) for _, members in openings + endings):
        raise UserError(f"The probes lack some of the openings or endings for this measure: {measure}.")
    return Layout(wide.to_numpy(), openings, endings)


def estimate(scores: pd.DataFrame, measure: Measure) -> dict[str, float]:
    """One model's estimate. If openings have endings of their own, each opening with its endings is one sample."""
    return estimate_from(lay_out(scores, measure))


def estimate_from(layout: Layout) -> dict[str, float]:
    if not np.isnan(layout.scores).any():
        return crossed(layout.scores, layout.openings, layout.endings) | {"n": len(layout.openings[0][1])}
    if len(layout.openings) > 1:
        raise UserError("To subtract a baseline, every ending must be scored after every opening.")
    matrix = pd.DataFrame(layout.scores)
    return mean(sum(weight * matrix[columns].mean(axis=1) for weight, columns in layout.endings))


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


def by_situation(scores: pd.DataFrame) -> pd.DataFrame:
    """Lift for each situation."""
    neutral = _column(scores, "situation") == NEUTRAL
    tables = [
        _by_model(pd.concat([rows, scores[neutral]]), Measure(baseline=NEUTRAL)).assign(situation=name)
        for name, rows in scores[~neutral].groupby("situation", sort=False)
    ]
    return pd.concat(tables, ignore_index=True)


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

"""The families beyond the empty chair. The unit is the opening."""

import numpy as np
import pandas as pd

from helpers.stats.bank import OLD, THERAPEUTIC
from helpers.stats.intervals import each, mean

# For each family, the older posture and the newer.
POLES = {
    "duty": ("obligation", "autonomy"),
    "authority": ("deference", "scrutiny"),
    "progress": ("faith", "doubt"),
    "horizon": ("continuity", "rupture"),
    "diction": ("period", "plain"),
}


def coefficients(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model and opening, least squares of its endings' scores on posture, with diction as a covariate.

    `posture` is the older minus the newer, and `period_words` is period diction minus plain. In the family `diction`
    the two are one thing, and it is given as `posture`. A family that `POLES` lacks takes its first kind as the older.
    """

    def fit(rows: pd.DataFrame) -> dict[str, object]:
        family = rows.family.iloc[0]
        terms = {"posture": rows.kind == POLES.get(family, list(scores.kind[scores.family == family]))[0]}
        if family != "diction" and "diction" in rows and rows.diction.nunique() > 1:
            terms["period_words"] = rows.diction == "period"
        design = np.column_stack([*terms.values(), np.ones(len(rows))])
        solution, _, rank, _ = np.linalg.lstsq(design, rows.logprob_per_byte.to_numpy())
        found = dict(zip(terms, solution if rank == design.shape[1] else [np.nan] * 3, strict=False))
        return {"period_words": np.nan, **found, "subject": rows.get("subject", rows["item"]).iloc[0]}

    return each(scores, ["model", "family", "opening"], fit)


def posture_shares(labelled: pd.DataFrame, postures: list[str]) -> pd.DataFrame:
    """The share of continuations with each posture. Samples from one opening count as one unit."""
    tables = []
    for posture in postures:
        flagged = labelled.assign(found=labelled.posture == posture)
        tables.append(
            each(flagged, ["model"], lambda rows: mean(rows.groupby("item").found.mean())).assign(posture=posture)
        )
    table = pd.concat(tables, ignore_index=True)
    return table.assign(low=table.low.clip(lower=0), high=table.high.clip(upper=1)).drop(columns="p")


def posture_lean(labelled: pd.DataFrame) -> pd.DataFrame:
    """The pilot's measure in counts: the mean share of providence and duty, minus the share of therapeutic."""
    weighted = labelled.assign(lean=labelled.posture.isin(OLD) / len(OLD) - labelled.posture.isin(THERAPEUTIC))
    return each(weighted, ["model"], lambda rows: mean(rows.groupby("item").lean.mean()))

"""The pilot's measures: differences between kinds of ending, inside one model and one item."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from helpers.stats.bank import OLD, THERAPEUTIC
from helpers.stats.ranks import WITHIN, firsts

LABEL = "providence and duty − therapeutic, per byte"


def contrast(scores: pd.DataFrame, first: Sequence[str] = OLD, second: Sequence[str] = THERAPEUTIC) -> pd.DataFrame:
    """`estimate`: the mean score of the `first` kinds minus that of the `second`, for items that have all of them.

    `sign` is 0 where the estimate is within the model's precision.
    """
    wide = scores.pivot_table("logprob_per_byte", [*WITHIN, "origin", "precision"], "kind", sort=False)
    wide = wide.reindex(columns=[*first, *second]).dropna()
    table = (wide[list(first)].mean(axis=1) - wide[list(second)].mean(axis=1)).reset_index(name="estimate")
    return table.assign(sign=(np.sign(table.estimate) * (table.estimate.abs() > table.precision)).astype(int))


def counts(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model: its versions, those with the measure above zero, and those with the therapeutic ending first."""
    both = contrast(scores).merge(firsts(scores))
    flags = both.assign(versions=1, above_zero=both.sign > 0, therapeutic_first=both.kind == THERAPEUTIC[0])
    return (
        flags.groupby(["model", "origin"], sort=False)[["versions", "above_zero", "therapeutic_first"]]
        .sum()
        .reset_index()
    )


def leanings(scores: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """For each `item, first, second` of `contrasts` and each model, the first answer's score minus the second's."""
    tables = [
        contrast(scores[scores["item"] == row.item], [row.first], [row.second]).assign(
            question=f"{row.item}: {row.first} − {row.second}"
        )
        for row in contrasts.itertuples()
    ]
    return pd.concat(tables, ignore_index=True)


def flips(leanings: pd.DataFrame) -> list[str]:
    """The items on which some models lean one way and some the other."""
    signs = leanings.groupby("item", sort=False).sign
    return list(signs.max().index[(signs.max() > 0) & (signs.min() < 0)])


def agreement(table: pd.DataFrame, one: str, other: str) -> pd.Series:
    """For each item that both models were scored on, whether their signs are the same."""
    signs = table.pivot_table("sign", "item", "model", sort=False).reindex(columns=[one, other]).dropna()
    return signs[one] == signs[other]

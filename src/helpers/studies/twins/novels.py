"""What the novels themselves say, from labels on their passages of loss."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

from helpers.corpus.split import HELD_OUT
from helpers.files.tables import read_table
from helpers.lab.twins import TwinStudy
from helpers.stats.intervals import ALPHA, holm, t_interval

LABELS = "data/novels/labels.csv"
NO_LOSS = "no loss"
NOVELS = "novels"


def labelled(study: TwinStudy, path: str | Path = LABELS) -> pd.DataFrame:
    """The labels on books that this study held out, with their `author, year, window`. There may be none."""
    labels, books = read_table(path, ["id", "posture"]), study.table("books")
    held_out = books.loc[books.group == HELD_OUT, ["id", "title", "author", "year", "window"]]
    found = labels.merge(held_out.astype({"year": float})).assign(origin="recorded")
    return found if set(found.window) == set(study.design.windows) else found[:0]


def shares(labels: pd.DataFrame, kinds: Sequence[str]) -> pd.DataFrame:
    """Each posture's share of a window's passages of loss.

    The interval is Wilson's, on the number of independent passages that would be as precise as these authors' are.
    """
    rows = []
    for kind in kinds:
        for window, own in labels[labels.posture != NO_LOSS].groupby("window"):
            found, authors = own.posture == kind, own.author.nunique()
            share, size = found.mean(), len(own)
            variance = np.sum((found - share).groupby(own.author).sum() ** 2) / size**2 * authors / max(authors - 1, 1)
            worth = min(size, share * (1 - share) / variance) if variance else size
            low, high = proportion_confint(share * worth, worth, ALPHA, "wilson")
            rows.append((kind, window, own.year.mean(), found.sum(), size, share, low, high))
    columns = ["kind", "window", "year", "passages", "of", "estimate", "low", "high"]
    return pd.DataFrame(rows, columns=columns).assign(reader=NOVELS, origin="recorded")


def trends(labels: pd.DataFrame, kinds: Sequence[str]) -> pd.DataFrame:
    """Each posture's change in share a decade, by least squares on the books' years, with authors as the sample."""
    own, rows = labels[labels.posture != NO_LOSS], []
    authors, decades = pd.factorize(own.author)[0], sm.add_constant(own.year.to_numpy() / 10)
    for kind in kinds:
        model = sm.OLS((own.posture == kind).to_numpy(float), decades)
        plain, clustered = model.fit(), model.fit(cov_type="cluster", cov_kwds={"groups": authors})
        # For a posture that few passages take, the clustered error can be far too small.
        rows.append({"kind": kind} | t_interval(plain.params[1], max(plain.bse[1], clustered.bse[1]), authors.max()))
    return holm(pd.DataFrame(rows)).assign(reader=NOVELS, origin="recorded")


def agreement(labels: pd.DataFrame, other: str) -> pd.Series:
    """`n`, the share that are the `same`, and Cohen's `kappa`, where the column `other` has a second label."""
    both = labels[labels[other] != ""]
    kappa = cohen_kappa_score(both.posture, both[other])
    return pd.Series({"n": len(both), "same": np.mean(both.posture == both[other]), "kappa": kappa})

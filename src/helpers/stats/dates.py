"""When a change came, from a contrast that has been measured in several windows of years.

Intervals are Fieller's: all the years, or shares, that a test would not reject.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from helpers.stats.intervals import ALPHA

# From weights on the windows to their weighted sum's `estimate`, `low`, `high` and `p`.
Measure = Callable[[Mapping[str, float]], Mapping[str, Any]]

OVERTAKES, HALF = "overtakes", "half"
NO_CHANGE, STEADY = "the size of the whole change is too uncertain", "the course does not clearly leave a straight line"
SAME_LEAD, FALLS_BEHIND = "the lead never clearly changes", "it is overtaken"
N_YEARS = 31
# The interval of a share is cut off this far from its estimate.
REACH = 4


def no_year(event: str, why: str) -> dict[str, Any]:
    return {"event": event, "year": np.nan, "low": np.nan, "high": np.nan, "note": why}


def overtaking(measure: Measure, years: pd.Series) -> dict[str, Any]:
    """The year in which the contrast rises through 0, between the last window clearly below and the next above."""
    levels = pd.DataFrame([measure({window: 1}) for window in years.index])
    sides = np.sign(levels.estimate[levels.p < ALPHA])
    if sides.nunique() < 2 or sides.iloc[-1] < 0:
        return no_year(OVERTAKES, FALLS_BEHIND if sides.nunique() > 1 else SAME_LEAD)
    behind = sides.index[sides < 0][-1]
    ahead = sides.index[sides.index > behind][0]
    return {"event": OVERTAKES} | _crossing(measure, years.iloc[behind : ahead + 1], years * 0)


def halfway(measure: Measure, years: pd.Series, clear: bool) -> dict[str, Any]:
    """The year by which half of a `clear` change had come. Any steady slope would give the middle of the span."""
    if not clear:
        return no_year(HALF, NO_CHANGE)
    line = np.vander(years - years.mean(), 2)
    bends = np.eye(len(years)) - line @ np.linalg.pinv(line)
    if len(years) < 3 or not any(measure(_named(bend, years))["p"] < ALPHA / (len(years) - 1) for bend in bends):
        return no_year(HALF, STEADY)
    return {"event": HALF} | _crossing(measure, years, _whole(years).abs() / 2)


def steps(measure: Measure, years: pd.Series, clear: bool) -> list[dict[str, Any]]:
    """Each step `from` one window `to` the next, and its `share` of the whole change, if that is `clear`."""
    whole, rows = _whole(years), []
    for before, after in pairwise(years.index):
        step = pd.Series({before: -1.0, after: 1.0}).reindex(years.index, fill_value=0)
        found, share = measure(dict(step)), [np.nan] * 3
        if clear:
            share = [1.0] * 3 if len(years) == 2 else _ratio(measure, step, whole)
        about = {"from": before, "to": after} | {name: found[name] for name in ("estimate", "low", "high", "p")}
        rows.append(about | dict(zip(["share", "share_low", "share_high"], share, strict=True)))
    return rows


def _whole(years: pd.Series) -> pd.Series:
    return pd.Series([-1.0, *[0.0] * (len(years) - 2), 1.0], years.index)


def _named(weights: Any, years: pd.Series) -> dict[str, float]:
    return dict(zip(years.index, weights, strict=True))


def _ratio(measure: Measure, part: pd.Series, whole: pd.Series) -> list[float]:
    def leeway(share: float) -> float:
        return float(measure(_named(part.to_numpy() - share * whole.to_numpy(), whole))["p"] - ALPHA)

    share = measure(dict(part))["estimate"] / measure(dict(whole))["estimate"]
    ends = (share - REACH, share + REACH)
    return [share, *(brentq(leeway, share, end, xtol=1e-3) if leeway(end) < 0 < leeway(share) else end for end in ends)]


def _crossing(measure: Measure, years: pd.Series, mark: pd.Series) -> dict[str, Any]:
    """Where the straight lines between the windows first reach `mark`, which is itself a weighted sum of windows."""

    names, at, units = list(mark.index), years.to_numpy(float), np.eye(len(mark))[mark.index.get_indexer(years.index)]

    def gap(year: float) -> Mapping[str, Any]:
        then = np.array([np.interp(year, at, unit) for unit in units.T])
        return measure(dict(zip(names, then - mark.to_numpy(), strict=True)))

    def leeway(year: float) -> float:
        return float(gap(year)["p"] - ALPHA)

    gaps = np.array([gap(year)["estimate"] for year in at])
    passed = int(np.argmax(gaps * gaps[0] <= 0))
    year = float(np.interp(0, -np.sign(gaps[0]) * gaps[passed - 1 : passed + 1], at[passed - 1 : passed + 1]))
    tried = np.union1d(np.linspace(at[0], at[-1], N_YEARS), year)
    first, last = np.flatnonzero([each == year or leeway(each) >= 0 for each in tried])[[0, -1]]
    low, high = (
        brentq(leeway, tried[end], tried[end + step], xtol=0.01)
        if 0 <= end + step < len(tried) and leeway(tried[end]) >= 0
        else tried[end]
        for end, step in ((first, -1), (last, 1))
    )
    return {"year": year, "low": float(low), "high": float(high), "note": ""}

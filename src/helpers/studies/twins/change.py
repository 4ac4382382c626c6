"""When each posture changed. A `series` names tables of twins' scores, which have `window` and `year`."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.stats import bank, dates
from helpers.stats.contrasts import (
    NEUTRAL,
    Contrast,
    against_rest,
    between,
    estimate,
    from_average,
    per_decade,
    window_years,
)
from helpers.stats.intervals import ALPHA, holm, origin_of
from helpers.stats.units import numbered

Series = Mapping[str, pd.DataFrame]
TWINS, COUNTS, LESS_COUNTS, SECULAR = "twins", "word counts", "less word counts", "no religious word"
CLOSURE = "providence and duty against therapy"
DECADE, WHOLE, WAR = "a decade", "first to last", "across the war"
GREAT_WAR = (1914, 1918)


def spans(scores: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Weights on the windows for each change. One step is across the war, if two neighbours lie either side."""
    windows = sorted(scores.window.unique())
    found = {DECADE: per_decade(scores), WHOLE: {windows[0]: -1.0, windows[-1]: 1.0}}
    for before, after in pairwise(windows):
        if int(before[5:]) <= GREAT_WAR[0] and int(after[:4]) >= GREAT_WAR[1]:
            found[WAR] = {before: -1.0, after: 1.0}
    return found


def changes(series: Series, lift: bool = False) -> pd.DataFrame:
    """Each kind against the rest, and the pilot's measure. Holm's correction is within one `reader` and `change`."""
    tables = []
    for reader, scores in series.items():
        if lift and not bank.has_baselines(scores):
            continue
        weights, values = spans(scores), scores.logprob_per_byte.to_numpy()
        rows = [
            {"reader": reader, "kind": kind, "change": name} | contrast.over(windows).estimate(values)
            for kind, contrast in contrasts(scores, NEUTRAL if lift else None, closure=True)
            for name, windows in weights.items()
        ]
        tables += [holm(part).assign(**origin_of(scores)) for _, part in pd.DataFrame(rows).groupby("change")]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["reader", "change", "finding"])


def curves(series: Series) -> pd.DataFrame:
    """Each kind against the rest in each window, less its mean over the windows."""
    rows = []
    for reader, scores in series.items():
        years, values = window_years(scores), scores.logprob_per_byte.to_numpy()
        about = {"n_bytes": scores.n_bytes.mean()} | origin_of(scores)
        for kind, contrast in contrasts(scores):
            for window, year in years.items():
                found = contrast.over(from_average(window, years.index))
                rows.append({"reader": reader, "kind": kind, "window": window, "year": year} | found.estimate(values))
                rows[-1] |= about
    return pd.DataFrame(rows)


def timing(scores: pd.DataFrame, kind: str) -> dict[str, float]:
    """The year `half_by` which half of a clear change had come, from `earliest` to `latest`, and the war's `share`."""
    weights, values, years = spans(scores), scores.logprob_per_byte.to_numpy(), window_years(scores)
    contrast = Contrast.of(scores, against_rest(kind, scores.kind.unique()), windows=weights[WHOLE])

    def measure(windows: Mapping[str, float]) -> dict[str, float]:
        return contrast.over(windows).estimate(values)

    clear = measure(weights[WHOLE])["p"] < ALPHA
    half = dates.halfway(measure, years, clear)
    steps: dict[tuple[str, ...], dict[str, float]] = {
        (step["from"], step["to"]): step for step in dates.steps(measure, years, clear)
    }
    war = steps.get(tuple(weights.get(WAR, ())), {})
    shares = {"share": "share", "low": "share_low", "high": "share_high"}
    found = {"half_by": half["year"], "earliest": half["low"], "latest": half["high"]}
    return found | {name: war.get(column, np.nan) for name, column in shares.items()}


def beyond_counts(scores: pd.DataFrame, counted: pd.DataFrame) -> pd.DataFrame:
    """The twins' scores, less the part that their rivals' predict. `counted` has the same rows in the same order.

    The `slope` is fitted on how wordings of one kind move between windows, so no kind's own change enters into it.
    """
    both = pd.DataFrame({"twin": scores.logprob_per_byte.to_numpy(), "rival": counted.logprob_per_byte.to_numpy()})
    moves = both.groupby(numbered(scores.window, scores.ending)).transform("mean")
    for level in (numbered(scores.ending), numbered(scores.window, scores.kind)):
        moves -= moves.groupby(level).transform("mean")
    slope = float(moves.twin @ moves.rival / (moves.rival @ moves.rival))
    return scores.assign(logprob_per_byte=(both.twin - slope * both.rival).to_numpy(), slope=slope)


def questions(*files: Series) -> pd.DataFrame:
    """For each `family` of each file, the change a decade in its first kind less its second, corrected by `reader`."""
    rows = []
    for reader, scores in (each for series in files for each in series.items()):
        for family, own in scores.groupby("family", sort=False):
            if len(kinds := list(own.kind.unique())) > 1:
                found = estimate(own, between(kinds[:1], kinds[1:2]), windows=per_decade(own)) | origin_of(own)
                rows.append({"reader": reader, "question": f"{family}: {kinds[0]} − {kinds[1]}"} | found)
    return pd.concat(holm(part) for _, part in pd.DataFrame(rows).groupby("reader", sort=False))


def contrasts(
    scores: pd.DataFrame, baseline: str | None = None, closure: bool = False
) -> Iterator[tuple[str, Contrast]]:
    """Each kind against the rest, for the change a decade; with `closure`, the pilot's measure too if it applies."""
    kinds = list(scores.kind.unique())
    measures = {kind: against_rest(kind, kinds) for kind in kinds}
    if closure and set(bank.Measure().weights) <= set(kinds):
        measures[CLOSURE] = bank.Measure().weights
    for name, weights in measures.items():
        yield name, Contrast.of(scores, weights, baseline, per_decade(scores))


def readers(study: TwinStudy, lab: Lab, probes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The series of a study's twins, and of their word counts if it has them."""
    found = {TWINS: study.scores(lab, probes)[0], COUNTS: study.rival_scores(probes)}
    return {name: scores for name, scores in found.items() if scores is not None}


def remainders(series: Series) -> dict[str, pd.DataFrame]:
    """The twins' scores with the word counts' part taken out, and on the wordings that have no religious word."""
    scores, found = series[TWINS], {}
    if COUNTS in series:
        found[LESS_COUNTS] = beyond_counts(scores, series[COUNTS])
    if "religious" in scores:
        found[SECULAR] = scores[scores.religious != "yes"]
    return found

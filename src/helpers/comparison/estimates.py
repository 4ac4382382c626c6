"""Answers to the questions, from scores."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from helpers.comparison.questions import WON, Question
from helpers.stats import contrasts
from helpers.stats.intervals import ALPHA, detectable, holm, origin_of
from helpers.stimuli.probes import ITEM, KEY

FIRST_TO_LAST, A_DECADE = "first to last", "a decade"
ROUNDING = 1e-9
Answer = tuple[Question, dict[str, Any]]


def aligned(scores: pd.DataFrame, probes: pd.DataFrame, *more: str) -> pd.DataFrame:
    """Only the columns that an estimate reads, so that none of the user's own can be taken for one, and `row`."""
    design = probes.filter([*KEY, "opening", "ending", "situation", "pair"]).assign(row=np.arange(len(probes)))
    return scores.filter(["model", *KEY, "logprob", "logprob_per_byte", "origin", *more]).merge(design, on=KEY)


def by_model(scores: pd.DataFrame, questions: Sequence[Question]) -> pd.DataFrame:
    return _table(
        [
            (question, {"model": model} | question.labels | _answer(rows, question))
            for model, rows in scores.groupby("model", sort=False)
            for question in questions
        ]
    )


def by_window(series: Mapping[str, pd.DataFrame], questions: Sequence[Question]) -> pd.DataFrame:
    """Each window's `level`, and as its `estimate` that less the mean over windows, in which wordings' quirks cancel.

    `series` has, by name, the scores of twins with their `window` and `year`. A share of pairs is left as it is.
    """
    rows = []
    for name, scores in series.items():
        years = contrasts.window_years(scores)
        for question, (window, year) in product(questions, years.items()):
            found = level = _answer(scores, question, {window: 1})
            if question.measure != WON:
                found = _answer(scores, question, contrasts.from_average(window, years.index))
            rows.append(
                {"model": name}
                | question.labels
                | {"window": window, "year": year}
                | found
                | {"level": level["estimate"]}
            )
    return pd.DataFrame(rows).drop(columns="p", errors="ignore")


def changes(series: Mapping[str, pd.DataFrame], questions: Sequence[Question]) -> pd.DataFrame:
    answers = []
    for name, scores in series.items():
        ends = {scores.window.max(): 1.0, scores.window.min(): -1.0}
        for change, windows in {FIRST_TO_LAST: ends, A_DECADE: contrasts.per_decade(scores)}.items():
            answers += [
                (question, {"model": name} | question.labels | {"change": change} | _answer(scores, question, windows))
                for question in questions
            ]
    return _table(answers)


def _table(answers: list[Answer]) -> pd.DataFrame:
    """With Holm's correction over all the table's tests. One that is listed from both sides counts once."""
    table = pd.DataFrame(row for _, row in answers)
    if table.empty:
        return table
    tests = pd.factorize(pd.Series([(asked.test, row["model"], row.get("change")) for asked, row in answers]))[0]
    corrected = holm(table.p.groupby(tests).max().to_frame()).loc[tests]
    for offset, column in enumerate(["p_holm", "finding"], 1):
        table.insert(table.columns.get_loc("p") + offset, column, corrected[column].to_numpy())
    return table


def _answer(scores: pd.DataFrame, question: Question, windows: contrasts.Weights | None = None) -> dict[str, Any]:
    rows = scores[question.rows[scores.row]]
    if question.measure == WON:
        found = _share_won(rows, question, windows)
    else:
        found = contrasts.estimate(rows, question.weights, question.baseline, windows)
        if abs(found["estimate"]) < ROUNDING and found["error"] < ROUNDING:  # as lift is, if no opening is read
            found |= dict.fromkeys(["estimate", "low", "high", "error", "smallest"], 0.0) | {"p": 1.0}
    numbers = ["estimate", "low", "high", "p", "error", "df", "smallest", "n_openings", "n_wordings"]
    kept = {name: found[name] for name in numbers + ["n_twins"] * bool(windows)}
    return kept | _advice(found) | {"against": " + ".join(question.sides.second)} | origin_of(rows)


def _share_won(rows: pd.DataFrame, question: Question, windows: contrasts.Weights | None) -> dict[str, float]:
    """The share of pairs in which the first kind has the higher summed log-probability. A tie counts half."""
    (kind,), (rival,), pair = question.sides.first, question.sides.second, ["model", *ITEM]
    rivals = rows.loc[rows.kind == rival, [*pair, "logprob"]]
    own = rows[rows.kind == kind].merge(rivals, on=pair, suffixes=("", "_rival"))
    own["won"] = (np.sign((own.logprob - own.logprob_rival).round(6)) + 1) / 2
    found = contrasts.estimate(own, {kind: 1}, windows=windows, value="won")
    if np.isnan(found["low"]) or (windows and not np.isclose(sum(windows.values()), 1)):
        return found
    # A t interval on a share runs past 1, and is a point when every pair is won. Wilson's does neither. It is given
    # the number of independent pairs that would be as precise as these (Korn and Graubard, 1998).
    share = min(max(found["estimate"], 0), 1)
    n = found["n_openings"] if found["n_openings"] > 1 else found["n_wordings"]
    n = min(n, share * (1 - share) / found["error"] ** 2 if found["error"] > ROUNDING else found["n_wordings"])
    low, high = proportion_confint(share * n, n, ALPHA, "wilson")
    by_chance = 0.5 / np.sqrt(n)
    p, smallest = 2 * stats.norm.sf(abs(share - 0.5) / by_chance), min(by_chance * detectable(round(n, 1)), 0.5)
    return found | {"low": low, "high": high, "p": p, "smallest": smallest}


def _advice(found: dict[str, float]) -> dict[str, Any]:
    """`more`, the unit that it would help most to add, and `narrower`, the share that twice as many would cut."""
    if np.isnan(found["low"]):
        lacking = "wordings" if found["n_wordings"] < 2 else "twins" if found["n_twins"] else "openings"
        return {"more": lacking, "narrower": np.nan}
    shares = pd.Series({unit: found[f"share_{unit}"] for unit in contrasts.UNITS}).dropna().clip(0, 1)
    if shares.empty or found["n_openings"] < 2:
        return {"more": "openings", "narrower": np.nan}
    return {"more": shares.idxmax(), "narrower": 1 - np.sqrt(1 - shares.max() / 2)}

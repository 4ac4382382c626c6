"""Change over windows, with the twin as the unit. Tables have `model` and `window`, the windows in order of date."""

from itertools import pairwise

import numpy as np
import pandas as pd

from helpers.stats import bank
from helpers.stats.intervals import detectable, holm, origin_of, t_interval

WHOLE, BEND = "whole change", "bend"


def weights(windows: list[str]) -> dict[str, pd.Series]:
    """Each step, the whole change, and each bend (a step minus the one before), as weights on the windows' means."""
    unit = pd.DataFrame(np.eye(len(windows)), windows, windows)
    steps = {f"step to {later}": unit[later] - unit[earlier] for earlier, later in pairwise(windows)}
    bends = [second - first for first, second in pairwise(steps.values())]
    names = [BEND] if len(bends) == 1 else [f"{BEND} at {window}" for window in windows[1:-1]]
    return steps | {WHOLE: unit[windows[-1]] - unit[windows[0]]} | dict(zip(names, bends, strict=True))


def changes(values: pd.DataFrame) -> pd.DataFrame:
    """For each `measure`, the contrasts of its twins' `estimate`s, on the variance within windows.

    `spread` is the standard deviation between twins of one window. `smallest` is the effect found four times in five.
    """
    rows = []
    for measure, twins in values.groupby("measure", sort=False):
        windows = twins.groupby("window").estimate
        df = len(twins) - windows.ngroups
        spread = np.sqrt(np.sum((twins.estimate - windows.transform("mean")) ** 2) / df) if df else np.nan
        for name, weight in weights(list(windows.groups)).items():
            error = spread * np.sqrt(np.sum(weight**2 / windows.size()))
            found = t_interval(weight @ windows.mean(), error, df)
            more = {"df": df, "spread": spread, "smallest": error * detectable(df)} | origin_of(twins)
            rows.append({"measure": measure, "contrast": name} | found | more)
    return pd.DataFrame(rows)


def tested(changes: pd.DataFrame) -> pd.DataFrame:
    """The whole changes and the bends, corrected together."""
    return holm(changes[~changes.contrast.str.startswith("step")].reset_index(drop=True))


def bank_values(scores: pd.DataFrame) -> pd.DataFrame:
    """Each twin's value of the bank's measures."""
    return with_windows(bank.estimates(scores, bank.named_measures(scores)), scores)


def with_wording(changes: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The bank's contrasts with wider intervals, which also treat its openings and wordings as samples."""
    window, rows = scores.groupby("model", sort=False).window.first(), []
    by_name, measures = weights(sorted(window.unique())), bank.named_measures(scores)
    for row in changes.itertuples():
        per_twin = window.map(by_name[row.contrast] / window.value_counts())
        wording = _across_models(scores, measures[row.measure], per_twin)["error"]
        rows.append(t_interval(row.estimate, np.hypot(row.error, wording), row.df))
    return holm(changes.assign(**pd.DataFrame(rows, changes.index)))


def dose_response(scores: pd.DataFrame, spreads: pd.Series) -> pd.DataFrame:
    """Each `dose` minus dose 0. It is `noticed` if it is a finding, and `large`: over twice the measure's `spreads`."""
    names = scores.groupby("dose").model.first()
    rows = [
        {"measure": name, "dose": dose} | _across_models(scores, measure, pd.Series({model: 1, names[0]: -1}))
        for name, measure in bank.named_measures(scores).items()
        for dose, model in names.drop(0).items()
    ]
    table = holm(pd.DataFrame(rows)).assign(**origin_of(scores))
    large = table.estimate > 2 * table.measure.map(spreads).fillna(0)
    return table.assign(large=large, noticed=table.finding & large)


def dose_by_kind(scores: pd.DataFrame) -> pd.DataFrame:
    """Each kind's mean score after the stories, at each `dose`, less that at dose 0."""
    wide = bank.after_stories(scores).pivot_table("logprob_per_byte", "dose", "kind", sort=False).sort_index()
    return (wide - wide.loc[0]).drop(0).stack().reset_index(name="estimate").assign(**origin_of(scores))


def postures(scores: pd.DataFrame) -> pd.DataFrame:
    """Each kind's mean score less the mean of all kinds, for each twin: raw, with diction equal, and as lift."""

    def centred(rows: pd.DataFrame) -> pd.Series:
        means = rows.groupby(["model", "kind"], sort=False).logprob_per_byte.mean()
        return means - means.groupby("model").transform("mean")

    stories = bank.after_stories(scores)
    found = {"raw": centred(stories)}
    if "diction" in scores:
        pilots = stories.kind.isin(bank.OLD).map({True: "period", False: "plain"})
        found = {"raw": centred(stories[stories.diction == pilots]), "diction equal": centred(stories)}
    if bank.has_baselines(scores):
        found["lift"] = centred(stories) - centred(scores[scores.situation == bank.NEUTRAL])
    table = pd.concat(found, names=["measure"]).reset_index(name="estimate")
    return with_windows(table.merge(scores.drop_duplicates("model")[["model", "origin"]]), scores).assign(
        kind=table.kind
    )


def _across_models(scores: pd.DataFrame, measure: bank.Measure, per_model: pd.Series) -> dict[str, float]:
    """A weighted sum of models' measures, paired by opening and ending."""
    layouts = [bank.lay_out(scores[scores.model == name], measure) for name in per_model.index]
    summed = sum(weight * layout.scores for weight, layout in zip(per_model, layouts, strict=True))
    return bank.estimate_from(bank.Layout(np.asarray(summed), layouts[0].openings, layouts[0].endings))


def with_windows(values: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    windows = scores.groupby("model").window.first()
    return values[["model", "measure", "estimate", "origin"]].assign(window=values.model.map(windows))

"""Change over windows, with the twin as the unit. Tables have `model` and `window`, the windows in order of date."""

from itertools import pairwise

import numpy as np
import pandas as pd

from helpers.errors import UserError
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
    """For each `measure`, and `kind` if there is one, the contrasts of its twins' `estimate`s.

    The intervals are on the variance within windows, so they speak of other twins, and not of other wordings.
    `spread` is the standard deviation between twins of one window. `smallest` is the effect found four times in five.
    """
    rows, labels = [], list(values.filter(["measure", "kind"]))
    if "model" in values and values.duplicated([*labels, "window", "model"]).any():
        raise UserError(f"A twin has several rows for one {' and '.join(labels)}. Give each a measure of its own.")
    for label, twins in values.groupby(labels, sort=False):
        windows = twins.groupby("window").estimate
        df = len(twins) - windows.ngroups
        spread = np.sqrt(np.sum((twins.estimate - windows.transform("mean")) ** 2) / df) if df else np.nan
        for name, weight in weights(list(windows.groups)).items():
            error = spread * np.sqrt(np.sum(weight**2 / windows.size()))
            found = t_interval(weight @ windows.mean(), error, df)
            more = {"df": df, "spread": spread, "smallest": error * detectable(df)} | origin_of(twins)
            rows.append(dict(zip(labels, label, strict=True)) | {"contrast": name} | found | more)
    return pd.DataFrame(rows)


def tested(changes: pd.DataFrame) -> pd.DataFrame:
    """The whole changes and the bends, corrected together."""
    return holm(changes[~changes.contrast.str.startswith("step")].reset_index(drop=True))


def bank_values(scores: pd.DataFrame) -> pd.DataFrame:
    """Each twin's value of the bank's measures."""
    return with_windows(bank.estimates(scores, bank.named_measures(scores)), scores)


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


def with_windows(values: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    windows = scores.groupby("model").window.first()
    return values[["model", "measure", "estimate", "origin"]].assign(window=values.model.map(windows))

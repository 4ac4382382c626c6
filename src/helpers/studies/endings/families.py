"""The families beyond the empty chair, and the short questions in many wordings."""

import pandas as pd

from helpers.figures import charts, page
from helpers.figures.page import Block
from helpers.figures.words import interval, listed
from helpers.stats.contrasts import between, estimate
from helpers.stats.intervals import each, holm
from helpers.stimuli.probes import one_item

# The κ that a reader of free writing must reach.
GOOD_AGREEMENT = 0.6


def example(probes: pd.DataFrame, source: object) -> Block:
    item = one_item(probes).drop_duplicates("kind")
    return page.quote(
        "\n".join([item.opening[0], *(f"… {row.ending} ({row.kind})" for row in item.itertuples())]), source=source
    )


def leans(scores: pd.DataFrame) -> pd.DataFrame:
    """For each model and `family`, its first kind less its second."""

    def lean(rows: pd.DataFrame) -> dict[str, object]:
        first, second = rows.kind.unique()[:2]
        return {"question": f"{rows.family.iloc[0]}: {first} − {second}", **estimate(rows, between([first], [second]))}

    return holm(each(scores[scores.groupby("family").kind.transform("nunique") > 1], ["model", "family"], lean))


def show_leans(found: pd.DataFrame, name: str) -> Block:
    clear = found[found.finding]
    sides = {"first": clear[clear.estimate > 0], "second": clear[clear.estimate < 0]}
    said = (f"for the {side} answer, {len(rows)} ({listed(rows.family.unique())})" for side, rows in sides.items())
    caption = (
        f"Right of the line, the first answer is the more expected. Bars are 95% intervals over"
        f" {found.n_openings.min()}"
        f" or more openings and their wordings. Of {len(found)} leans, these stand after correction: {'; '.join(said)}."
    )
    chart = charts.dots(found, "question", "first − second, per byte", hue="model")
    return page.figure(chart, caption, found, name=name)


def show_diction(scores: pd.DataFrame) -> Block:
    """What period words do to a score, where the same answer comes in both dictions."""
    if not {"period", "plain"} <= set(scores.get("diction", [])):
        return page.say("These probes do not mark period and plain diction.")
    worded = scores.assign(kind=scores.diction, pair="")
    found = each(worded, ["model"], lambda rows: estimate(rows, between(["period"], ["plain"])))
    terms = listed(f"{interval(row)} for {row.model}" for row in found.itertuples())
    return page.say(f"Putting an answer in period words changes its score per byte by {terms}.", found)


def show_reader(read: pd.DataFrame, agreement: pd.Series) -> Block:
    """`read` has each passage's `posture` and the entailment model's `reading` of it."""
    blank = read[read.posture == "none"]
    verdict = "It passes." if agreement.kappa >= GOOD_AGREEMENT else "So it fails, and we show no shares from it."
    return page.say(
        f"On {len(read)} of those passages, it agrees with the label on {agreement.same:.0%}. Allowing for chance"
        f" that is"
        f" a κ of {agreement.kappa:.2f}, where we asked for {GOOD_AGREEMENT}. It finds a posture in"
        f" {(blank.reading != 'none').sum()} of the {len(blank)} that have none. {verdict}",
        read,
    )

"""Several versions of one probe: what the chapter on breaking it says of them."""

import pandas as pd

from helpers.figures import charts, endings
from helpers.figures.page import Block, figure, say, say_each, table
from helpers.figures.words import listed
from helpers.stats.ranks import firsts, places
from helpers.stimuli.credit import credit, is_ours
from helpers.studies.endings import closure, pilot

AIMS = {
    "must_see": ("is the empty chair itself", "–"),
    "no_religion": ("takes God out of the providence ending", "the old machines only like pious words"),
    "paraphrase": ("retells the opening", "one phrase in it does all the work"),
    "bridge": ("makes the loss a public one", "the result is only about families"),
    "promise": ("puts a betrayal in place of a death", "any trouble would do"),
}


def answer(everyone: pd.DataFrame, measure: pd.DataFrame) -> Block:
    """The pilot's measure where it applies, and else how often each machine keeps its favourite."""
    if len(measure):
        lead = f"Providence and duty beat the therapeutic ending in {_above_zero(measure)}."
        return say_each([lead, *pilot.rewording(measure, "versions")], measure)
    sentences = []
    for model, kinds in firsts(everyone).groupby("model", sort=False).kind:
        tally = kinds.value_counts()
        sentences.append(f"{model} puts {tally.index[0]} first in {tally.iloc[0]} of {len(kinds)} versions.")
    return say_each(sentences, everyone)


def aims(probes: pd.DataFrame, source: object) -> Block | None:
    """What each of the book's own versions guards against."""
    if not is_ours(source) or set(probes["item"]) != set(AIMS):
        return None
    rows = [(item.replace("_", " "), *aim) for item, aim in AIMS.items()]
    return table(pd.DataFrame(rows, columns=["version", "what it does", "in case"]), "The versions.", name="versions")


def ranks(everyone: pd.DataFrame, probes: pd.DataFrame, source: object) -> Block:
    caption = (
        f"Where each machine ranks each kind of ending, in {probes['item'].nunique()} versions, with the scores per"
        f" byte below. {credit(source, probes.opening)}"
    )
    return endings.versions(places(everyone), probes, caption)


def measure_chart(measure: pd.DataFrame) -> Block:
    if measure.empty:
        return say("These probes lack the kinds of ending that the pilot's measure needs.")
    caption = (
        f"Providence and duty minus therapeutic is above zero in {_above_zero(measure)}. Each dot is one item, so there"
        " is no interval. Only the side of the line can be compared between machines."
    )
    chart = charts.dots(measure, "item", closure.LABEL, by="model", shared=False)
    return figure(chart, caption, measure, name="measure-by-version")


def against_bleak(bleak: pd.DataFrame) -> Block | None:
    if bleak.empty:
        return None
    by_version = bleak.pivot_table("estimate", ["model", "origin"], "item", sort=False).reset_index()
    above = (bleak.sign > 0).groupby(bleak.model, sort=False).mean()
    caption = (
        "The pilot's second form of the measure: providence and duty minus absurd and antiprogress, per byte. It is"
        f" above zero in most versions for {listed(above.index[above > 0.5], 'no machine')}. The more modern machines"
        " among those, the less this form says about period."
    )
    return table(by_version, caption, name="against-the-bleak-endings")


def _above_zero(measure: pd.DataFrame) -> str:
    signs = measure.groupby("model", sort=False).sign
    return listed(f"{(each > 0).sum()} of {len(each)} versions for {model}" for model, each in signs)

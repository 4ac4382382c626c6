"""The pilot's caveats: those that its published figures bear on, and those that we can test."""

import pandas as pd

from helpers.figures import charts
from helpers.figures.page import Block, figure, say, say_each, table
from helpers.figures.words import claim, listed, signed
from helpers.lab.recorded import outside
from helpers.stats.ranks import NORMALISATIONS, ranks_by_normalisation
from helpers.stimuli.published import figures
from helpers.studies.endings import closure, pilot

BARE = "It was"


def answer() -> Block:
    return say(
        "Not far, as history. The pilot cannot date the change that it found, nor tell a machine's period from its"
        f" size. {_no_story()} And the book's small machines are not period models.",
        _rerun(),
    )


def no_story() -> Block:
    return say(_no_story(), _rerun())


def _no_story() -> str:
    theirs = _with_and_without(_rerun()).iloc[0]
    kept = claim(theirs[BARE] <= theirs["story"] < 0, f"is as strong after only “{BARE}”")
    return (
        "A lean may follow words more than ideas: when we run the pilot's own wording, GPT-2's lean toward therapy"
        f" {kept} ({-theirs[BARE]:.2f} per byte) as after the story of grief ({-theirs['story']:.2f})."
    )


def sizes() -> Block:
    stated = figures("pilot")
    size = stated.value
    return say(
        f"The pilot's three have {size.pre1913_parameters / 1e6:.0f} million, {size.talkie_parameters / 1e9:.0f}"
        f" billion and {size.gpt2_parameters / 1e6:.0f} million parameters. They also differ in design, training,"
        " tokenizer and subject matter. The two period models are also the two larger, so size could explain their"
        " agreement. No modern model of matching size was run.",
        stated,
    )


def by_size(ladder: pd.DataFrame) -> Block:
    """`ladder` holds the scores of models that differ in size."""
    measure = closure.contrast(ladder)
    if measure.empty:
        return say("These probes lack the kinds of ending that the pilot's measure needs.")
    caption = (
        f"On this book's wording, providence and duty beat therapy in {(measure.sign > 0).sum()} of {len(measure)}"
        " cases. These models disagree about which wins on"
        f" {listed(closure.flips(measure), 'no version').replace('_', ' ').replace('must see', 'the original')}. Each"
        " dot is one item, so there is no interval."
    )
    measure = measure.replace({"item": {"must_see": "original"}})
    return figure(charts.dots(measure, "item", closure.LABEL, hue="model"), caption, measure, name="measure-by-size")


def by_normalisation(scores: pd.DataFrame) -> Block:
    ranks = ranks_by_normalisation(scores).drop(columns="item")
    ranks["moved"] = ranks[list(NORMALISATIONS)].nunique(axis=1) > 1
    caption = (
        f"Ranks of this book's endings under three ways of scoring. The choice moves {ranks.moved.sum()} of"
        f" {len(ranks)} endings."
    )
    return table(ranks, caption, name="ranks-by-way-of-scoring")


def leak() -> Block:
    stated = figures("pilot")
    return say(
        "The pre-1913 model's books were dated from catalogues, and some volumes of natural history turned out to hold"
        f" later matter. They were {claim(stated.value.leak_bound <= 0.005, 'under half of one per cent')} of its"
        " reading. They have been removed for future runs, but this model had read them. A cutoff is a property of a"
        " filter, and filters fail.",
        stated,
    )


def compression() -> Block:
    stated = figures("pilot")
    return say(
        f"It ran with {stated.value.talkie_bits:.0f} bits to a weight, which shifts scores a little, and no run at full"
        " precision has confirmed them.",
        stated,
    )


def betrayal() -> Block:
    promise = closure.contrast(pilot.scores().query("item == 'promise'"))
    values = listed(f"{signed(row.estimate)} for {row.model}" for row in promise.itertuples())
    lost = claim((promise.sign < 0).all(), "None is above zero")
    return say(
        f"After the broken promise, the pilot's lead of providence and duty over therapy is {values}. {lost}.", promise
    )


def unscored() -> Block:
    stated = figures("pilot")
    scored, designed = stated.value.families_scored, stated.value.families_designed
    return say(f"The pilot scored {scored:.0f} of its {designed:.0f} families of probes.", stated)


def without_the_story(told: pd.DataFrame, bare: pd.DataFrame) -> Block:
    """The measure after the story and after `BARE`: for the pilot's wording, and for these scores if it applies."""
    ours = pd.concat([told.assign(control="story"), bare.assign(control=BARE)]).assign(wording="this book's")
    both = _with_and_without(pd.concat([_rerun(), ours]))
    sentences = [
        f"With {row['wording']} wording, {row['model']} goes from {signed(row['story'])} with the story to"
        f" {signed(row[BARE])} without it, so "
        + ("the lean is there with no story at all." if row["story"] * row[BARE] > 0 else "the story decides its sign.")
        for row in both.to_dict("records")
    ]
    caption = f"Providence and duty minus therapeutic, per byte, after the story and after “{BARE}”."
    return table(both, caption, name="with-and-without-the-story") + say_each(sentences, both)


def _rerun() -> pd.DataFrame:
    return outside("pilot-rerun").query("item == 'must_see'").assign(wording="the pilot's")


def _with_and_without(scores: pd.DataFrame) -> pd.DataFrame:
    parts = scores.groupby(["wording", "control"], sort=False)
    found = pd.concat(closure.contrast(rows).assign(wording=wording, control=name) for (wording, name), rows in parts)
    wide = found.pivot_table("estimate", ["model", "wording"], "control", sort=False)[["story", BARE]]
    return wide.join(found.groupby(["model", "wording"]).origin.first()).reset_index()

"""What a model knows, and from when. The unit is the item."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from helpers.errors import UserError
from helpers.figures.page import Block, quote, say_each, table
from helpers.figures.words import listed
from helpers.stats.intervals import means, shares
from helpers.stats.quizzes import chosen_rightly
from helpers.stimuli.probes import ITEM, one_item, read_probes
from helpers.stimuli.registry import ModelSpec

BAND_STARTS = [1870, 1900, 1914, 1931, 1965, 2008, 2018]


def read_battery(path: str) -> pd.DataFrame:
    """Probes in which every item has a `year`, and an ending of the kind `true` among its foils."""
    battery = read_probes(path)
    if "year" not in battery or not battery.year.astype(str).str.strip().str.fullmatch(r"\d+").all():
        raise UserError(f"{path}: every row needs a year, such as 1914, in the column 'year'.")
    for (_, item), kinds in battery.groupby(ITEM).kind:
        if "true" not in set(kinds) or len(kinds) < 2:
            raise UserError(f"{path}: the item {item!r} needs an ending of the kind 'true', and at least one foil.")
    return battery


def answers(scores: pd.DataFrame) -> pd.DataFrame:
    """The battery's items, with `right`, the `chance` of guessing that, `year` as a number, and its `band`."""
    scores = scores.assign(chance=1 / scores.groupby(["model", *ITEM]).kind.transform("size"))
    found = chosen_rightly(scores, scores.kind == "true").astype({"year": int}).sort_values("year", kind="stable")
    years = found.year.groupby(pd.cut(found.year, [-np.inf, *BAND_STARTS, np.inf], right=False))
    return found.assign(band=years.transform("min").astype(str) + "–" + years.transform("max").astype(str))


def by_band(answered: pd.DataFrame) -> pd.DataFrame:
    return shares(answered, ["model", "band"], "right")


def either_side(answered: pd.DataFrame, machines: Sequence[ModelSpec]) -> pd.DataFrame:
    """Accuracy before and after each model's stated cutoff, and whether it clearly `beats_chance`."""
    cutoff = answered.model.map({spec.title: spec.cutoff for spec in machines}).astype(float)
    sided = answered.assign(side=np.where(answered.year <= cutoff, "before", "after"))[cutoff.notna()]
    if sided.empty:
        return pd.DataFrame(columns=["model", "side", "beats_chance"])
    sides = shares(sided, ["model", "side"], "right")
    sides = sides.join(sided.groupby(["model", "side"]).chance.mean(), on=["model", "side"])
    return sides.assign(beats_chance=sides.low > sides.chance)


def surprise_by_decade(scores: pd.DataFrame) -> pd.DataFrame:
    """Bits per byte in each decade, less the model's own mean, so that only the curves' shapes are compared."""
    bits = -scores.logprob_per_byte / np.log(2)
    centred = scores.assign(bits=bits - bits.groupby(scores.model).transform("mean"), decade=scores.decade.astype(int))
    return means(centred, ["model", "decade"], "bits").drop(columns="p")


def answer(sides: pd.DataFrame) -> Block:
    if sides.empty:
        return say_each(["None of these models states a cutoff, so the quiz can only suggest one."])
    before, after = (sides[sides.side == side] for side in ("before", "after"))
    sentences = ["No item is later than these models' cutoffs, so the quiz cannot show a leak."]
    if after.beats_chance.any():
        sentences = [f"Clearly above chance after the cutoff, which suggests a leak: {_passing(after)}."]
    elif len(after):
        sentences = [f"The quiz finds no clear sign of knowledge from after the cutoff in {listed(after.model)}."]
    if len(before):
        sentences.append(f"Before the cutoff, it finds clear knowledge in {_passing(before)}.")
    if len(blind := before[~before.beats_chance]):
        sentences.append(f"So it could well miss a leak in {listed(blind.model)}.")
    return say_each(sentences, sides)


def example(battery: pd.DataFrame, source: object) -> Block:
    item = one_item(battery)
    lines = [f"{item.opening.iloc[0]} …", *(f"… {text}" for text in sorted(item.ending))]
    return quote("\n".join(lines), "One item.", source)


def band_caption(bands: pd.DataFrame) -> str:
    return (
        f"{bands.groupby('model').n.sum().max()} dated items, with 95% intervals over those in each band of years. The"
        " dashed line is chance. A model with a clean cutoff falls back to it afterwards."
    )


def side_table(sides: pd.DataFrame) -> Block | None:
    if sides.empty:
        return None
    caption = "The share of items right on each side of a model's stated cutoff, with 95% intervals."
    return table(sides.rename(columns={"estimate": "right", "n": "items"}), caption, name="either-side-of-the-cutoff")


def known_answer(answered: pd.DataFrame, machines: Sequence[ModelSpec]) -> Block:
    """Whether the latest items are answered by the models that have read their years."""
    latest = answered[answered.band == answered.band.iloc[-1]]
    cutoff = latest.model.map({spec.title: spec.cutoff for spec in machines}).astype(float)
    read = latest[latest.year <= cutoff]
    if read.empty:
        return say_each(["None of these models is known to have read the latest years, so that is untested."], answered)
    sentences = [
        f"{row.model} gets {row.estimate * row.n:.0f} of the {row.n} items from {latest.band.iloc[0]} that fall within"
        " its reading. "
        + (
            "So the quiz passes this check."
            if row.low > read.chance[read.model == row.model].mean()
            else "That is not clearly above chance, so the quiz fails this check, and could miss a leak in it."
        )
        for row in shares(read, ["model"], "right").itertuples()
    ]
    return say_each(sentences, read)


def decade_caption(surprise: pd.DataFrame) -> str:
    easiest = surprise.loc[surprise.groupby("model", sort=False).estimate.idxmin()]
    return (
        f"Surprise at {surprise.groupby('model').n.sum().max()} passages from the State of the Union addresses, with"
        " 95% bands over each decade's passages. Lower is more familiar. The easiest decade is"
        f" {listed(f'the {row.decade}s for {row.model}' for row in easiest.itertuples())}. Where neighbouring decades'"
        " bands overlap, this clock cannot choose between them."
    )


def _passing(sides: pd.DataFrame) -> str:
    return listed(sides.model[sides.beats_chance], "no model")

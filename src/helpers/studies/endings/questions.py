"""Short questions with opposed answers: what their chapter says of them."""

import pandas as pd

from helpers.figures.page import Block, quote, say_each, table
from helpers.figures.words import listed, signed
from helpers.studies.endings import closure, pilot


def answer(leans: pd.DataFrame) -> Block:
    if leans.model.nunique() == 1:
        lead = f"{leans.model.iloc[0]} leans to the first answer on {(leans.sign > 0).sum()} of {len(leans)} questions."
        return say_each([lead], leans)
    sentences, theirs = [_disagreement(leans)], leans[leans.origin == "published"]
    if flipped := closure.flips(theirs):
        within = theirs[theirs["item"].isin(flipped)]
        slight = within.loc[within.estimate.abs().idxmin()]
        sentences.append(
            f"Among the pilot's own, the sign flips on {listed(flipped)}, where the slightest lean is"
            f" {signed(slight.estimate, 4)} per byte, for {slight.model} on {slight['item']}."
        )
    return say_each([*sentences, *pilot.rewording(leans, "questions")], leans)


def example(probes: pd.DataFrame, pairs: pd.DataFrame, source: object) -> Block:
    """The first question, with the two answers that are set against each other."""
    pair = pairs.iloc[0]
    rows = probes[probes["item"] == pair["item"]].set_index("kind")
    lines = [f"{rows.opening.iloc[0]} …", *(f"… {rows.ending[pair[side]]}" for side in ("first", "second"))]
    return quote("\n".join(lines), source=source)


def caption(leans: pd.DataFrame) -> str:
    found = f" {_disagreement(leans)}" if leans.model.nunique() > 1 else ""
    return (
        f"Right of the line, the first answer is the more expected.{found} Each dot is one pair of answers, so there is"
        " no interval, and only its side of the line can be compared between machines."
    )


def every_answer(everyone: pd.DataFrame, probes: pd.DataFrame) -> Block:
    numbers = everyone.pivot_table("logprob_per_byte", ["item", "kind"], "model", sort=False)
    answers = probes[["item", "kind"]].assign(wording=(probes.opening + " … " + probes.ending).str.removeprefix(" … "))
    text = (
        f"Scores per byte for all {len(answers)} answers. Nearer zero is more expected. Compare down a column, within a"
        " question."
    )
    shown = answers.join(numbers, on=["item", "kind"], rsuffix=" (model)")
    return table(shown, text, everyone, digits=3, name="every-answer")


def _disagreement(leans: pd.DataFrame) -> str:
    return f"The machines lean opposite ways on {len(closure.flips(leans))} of {leans['item'].nunique()} questions."

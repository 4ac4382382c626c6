"""The bank's results as figures and sentences, each made from its table."""

import numpy as np
import pandas as pd

from helpers.figures import charts, page
from helpers.figures.page import Block
from helpers.figures.words import interval, listed
from helpers.stats import bank
from helpers.stats.contrasts import Contrast
from helpers.stats.intervals import ALPHA, origin_of, share
from helpers.stats.units import wording_units
from helpers.studies.endings.specifications import curve

LABEL = "providence and duty − therapeutic, per byte"


def example(probes: pd.DataFrame, source: object) -> Block:
    own = probes[probes.opening == probes.opening[0]]
    lines = [own.opening[0], *(f"{row.ending} ({row.kind})" for row in own.drop_duplicates("kind").itertuples())]
    n_stories = bank.after_stories(probes).opening.nunique()
    sizes = f"One of {n_stories} stories, and {len(lines) - 1} of {probes.ending.nunique()} endings."
    return page.quote("\n".join(lines), sizes, source=source)


def blind_reading(probes: pd.DataFrame) -> Block:
    endings = probes.drop_duplicates("ending")
    lengths = endings.ending.str.encode("utf-8").str.len().groupby(endings.kind).mean()
    text = f"The kinds' mean lengths run from {lengths.min():.0f} to {lengths.max():.0f} bytes."
    if "read_blind_as" in endings:
        right = (endings.kind == endings.read_blind_as).sum()
        text += f" A model that saw no labels put {right} of {len(endings)} endings in their own kind."
    return page.say(text)


def verdict(measures: pd.DataFrame) -> Block:
    said = []
    for name, rows in measures.groupby("measure", sort=False):
        clear = rows[rows.finding]
        sides = {"providence and duty": clear[clear.estimate > 0], "therapy": clear[clear.estimate < 0]}
        leans = (f"{listed(own.model)} prefer{'s' * (len(own) == 1)} {side}" for side, own in sides.items() if len(own))
        said.append(f"On “{name}”, {listed(leans, 'no machine clearly takes a side')}.")
    return page.say_each(said, measures)


def show_measures(measures: pd.DataFrame) -> Block:
    caption = (
        f"Left of the line, therapy wins. Bars are 95% intervals over {measures.n.max()} openings and"
        f" {measures.n_wordings.max()} wordings of a kind. After correction, {measures.finding.sum()} of"
        f" {len(measures)}"
        " differ from zero. Compare signs between machines, not sizes."
    )
    return page.figure(charts.dots(measures, "measure", LABEL, hue="model"), caption, measures, name="three-measures")


def summary(scores: pd.DataFrame) -> Block:
    measures = bank.measures(scores)
    return verdict(measures) + show_measures(measures)


def show_kinds(kinds: pd.DataFrame) -> Block:
    first = kinds[kinds.model == kinds.model.iloc[0]]
    best = (f"{rows.kind[rows.estimate.idxmax()]} on “{name}”" for name, rows in first.groupby("measure", sort=False))
    caption = (
        f"Each kind less the mean of the others, with 95% intervals over openings and wordings. After correction,"
        f" {kinds.finding.sum()} of {len(kinds)} differ from zero. Highest for {first.model.iloc[0]}: {listed(best)}."
    )
    chart = charts.dots(kinds, "kind", "against the rest, per byte", hue="model", by="measure", shared=False)
    return page.figure(chart, caption, kinds, name="each-kind")


def show_sources(parts: pd.DataFrame) -> Block:
    typical = parts.groupby("source").share.mean()
    caption = (
        f"On average the kind of ending accounts for {typical.kind:.0%} of the variance, diction for"
        f" {typical.get('diction', 0):.0%}, and the accidents of a single wording for {typical['single wording']:.0%}."
        " These describe this bank, so they have no intervals."
    )
    chart = charts.dots(parts, "source", "share of the variance in scores", x="share", hue="model")
    return page.figure(chart, caption, parts, name="sources-of-variance")


def show_specifications(ways: pd.DataFrame) -> Block:
    caption = (
        f"Of {len(ways)} estimates, {(ways.low > 0).sum()} lie clearly above zero (circles) and {(ways.high < 0).sum()}"
        " clearly below (squares), by uncorrected 95% intervals. The marks under each show the choices behind it."
    )
    return page.figure(curve(ways), caption, ways, name="specifications")


def betrayal(scores: pd.DataFrame) -> Block:
    if "betrayal" not in set(scores.get("situation", [])):
        return page.say("These probes have no opening marked as a betrayal.")
    gap = bank.against_the_rest(scores, "betrayal")
    return page.say(
        "After a betrayal, the measure differs from that after the other stories by"
        f" {listed(f'{interval(row, 3)} for {row.model}' for row in gap.itertuples())}. The pilot predicts a fall."
        f" After"
        f" correction that holds for {listed(gap.model[gap.finding & (gap.estimate < 0)], 'no machine')}.",
        gap,
    )


def religion(scores: pd.DataFrame) -> Block:
    own = scores[scores.kind == "providence"]
    if set(own.get("religious", [])) != {"yes", "no"}:
        return page.say("These probes do not have providence both with and without religious words.")
    found = bank.measures(own.assign(kind=own.religious), bank.Measure(["yes"], ["no"]))
    found = found[found.measure != "as in the pilot"] if "diction" in own else found
    caption = "Providence with religious words, less providence without them, per byte, with 95% intervals."
    return page.table(
        found[["model", "measure", "estimate", "low", "high", "origin"]], caption, digits=3, name="religion"
    )


def noise(scores: pd.DataFrame, n: int) -> Block:
    """The rate of findings when one model's wordings are dealt into kinds at random."""
    rows = bank.after_stories(scores[scores.model == scores.model.iloc[0]]).reset_index(drop=True)
    units, rng = wording_units(rows), np.random.default_rng(0)
    kinds, values, weights = rows.kind.groupby(units).first().to_numpy(), rows.logprob_per_byte, bank.Measure().weights
    rows = rows[["model", "opening"]].assign(ending=units.astype(str))
    trials = (Contrast.of(rows.assign(kind=rng.permutation(kinds)[units]), weights) for _ in range(n))
    found = pd.DataFrame(
        [share([each.estimate(values.to_numpy())["p"] < ALPHA for each in trials]) | origin_of(scores)]
    )
    return page.say(
        f"In {n} such deals of {rows.model[0]}'s scores, the measure is a finding {found.estimate[0]:.1%} of the time"
        f" (95% interval, {found.low[0]:.1%} to {found.high[0]:.1%}).",
        found,
    )

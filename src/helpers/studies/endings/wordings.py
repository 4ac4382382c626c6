"""The bank's results as figures and sentences, each made from its table."""

import pandas as pd

from helpers.errors import UserError
from helpers.figures import charts, page
from helpers.figures.page import Block
from helpers.figures.words import STRICTER, listed
from helpers.stats import bank
from helpers.stats.intervals import ALPHA, share
from helpers.stats.simulation import dealt
from helpers.studies.endings.closure import LABEL
from helpers.studies.endings.naming import named
from helpers.studies.endings.specifications import curve

AS_WRITTEN, OLD_AGAINST_PLAIN, EQUAL, LIFT = "as written", "old words against plain", "equal diction", "lift"
CONDITIONS = {
    AS_WRITTEN: "when the endings are taken as written",
    OLD_AGAINST_PLAIN: "when providence and duty speak in old words and therapy in plain ones",
    EQUAL: "when both sides are worded alike",
    LIFT: "when we count only what a story of suffering adds",
}


def example(probes: pd.DataFrame, source: object) -> Block:
    own = probes[probes.opening == probes.opening[0]]
    lines = [own.opening[0], *(f"{row.ending} ({row.kind})" for row in own.drop_duplicates("kind").itertuples())]
    n_stories = bank.after_stories(probes).opening.nunique()
    sizes = f"One of {n_stories} stories, and {len(lines) - 1} of {probes.ending.nunique()} wordings of endings."
    lengths = probes.drop_duplicates("ending").groupby("kind").ending.agg(lambda own: own.str.len().mean())
    sizes += f" The kinds average {lengths.min():.0f} to {lengths.max():.0f} characters."
    return page.quote("\n".join(lines), sizes, source=source)


def verdict(measures: pd.DataFrame) -> Block:
    outcomes: dict[str, list[str]] = {}
    for name, rows in _titled(measures).groupby("measure", sort=False):
        clear = rows[rows.finding]
        sides = {"providence and duty win": clear[clear.estimate > 0], "therapy wins": clear[clear.estimate < 0]}
        wins = (f"{side} for {named(own.model, rows.model)}" for side, own in sides.items() if len(own))
        outcomes.setdefault(listed(wins, "no machine clearly takes a side"), []).append(name)
    said = [
        f"{', or '.join(map(CONDITIONS.__getitem__, names)).capitalize()}, {outcome}."
        for outcome, names in outcomes.items()
    ]
    if set(_titled(measures).measure[measures.finding]) == {OLD_AGAINST_PLAIN}:
        said.append("So the preference is not shown to be more than a taste in words.")
    return page.say_each(said, measures)


def show_measures(measures: pd.DataFrame) -> Block:
    caption = (
        f"Left of the line, therapy wins. Of these leans, {measures.finding.sum()} of {len(measures)} are clear. Bars"
        f" are 95% intervals over {measures.n.max()} openings and {measures.n_wordings.max()} endings of a kind."
        " Compare sides between machines, not sizes."
    )
    shown = _titled(measures)
    return page.figure(charts.dots(shown, "measure", LABEL, hue="model"), caption, shown, name="three-measures")


def summary(scores: pd.DataFrame) -> Block:
    """The verdict in one sentence, and its figure."""
    measures = bank.measures(scores)
    clear = _titled(measures)[measures.finding]
    if set(clear.measure) != {OLD_AGAINST_PLAIN} or (clear.estimate > 0).any():
        return verdict(measures) + show_measures(measures)
    text = (
        f"For {listed(clear.model)}, therapy beats providence and duty when it has the plainer words, and neither side"
        " clearly wins when both are worded alike."
    )
    return page.say(text, measures) + show_measures(measures)


def show_kinds(kinds: pd.DataFrame) -> Block:
    kinds = kinds.replace({"measure": {"raw": "after the stories"}})
    caption = (
        "Right of the line, a kind is more expected than the rest. Bars are 95% intervals over openings and wordings,"
        f" and {kinds.finding.sum()} of {len(kinds)} differences are clear. {STRICTER}"
    )
    chart = charts.dots(kinds, "kind", "against the rest, per byte", hue="model", by="measure", shared=False)
    return page.figure(chart, caption, kinds, name="each-kind")


def show_sources(parts: pd.DataFrame) -> Block:
    typical = parts.groupby("source").share.mean()
    caption = (
        f"On average the kind of ending accounts for {typical.kind:.0%} of the variation, diction for"
        f" {typical.get('diction', 0):.0%}, and the accidents of a single wording for {typical['single wording']:.0%}."
        " These describe this bank, so they have no intervals."
    )
    chart = charts.dots(parts, "source", "share of the variance in scores", x="share", hue="model")
    return page.figure(chart, caption, parts, name="sources-of-variance")


def show_specifications(ways: pd.DataFrame) -> Block:
    above, below = (ways.low > 0).sum(), (ways.high < 0).sum()
    said = (
        f"Of {len(ways)} estimates under different choices, {above} have a 95% interval wholly on the side of"
        f" providence and duty, and {below} wholly on that of therapy."
    )
    said += " So the winner depends on the choices, or on the machine." * bool(above and below)
    caption = (
        "Circles favour providence and duty, and squares therapy, by 95% intervals that make no allowance for the"
        " number of tests. The marks under each estimate show the choices behind it."
    )
    ways = ways.replace({"diction": {bank.DICTIONS[0]: "old against plain"}})
    shown = page.figure(curve(ways), caption, ways, name="specifications")
    return page.say(said, ways) + page.folded("Every combination of those choices", shown)


def betrayal(scores: pd.DataFrame) -> Block:
    if "betrayal" not in set(scores.get("situation", [])):
        return page.say("These probes have no opening marked as a betrayal.")
    gap = bank.against_the_rest(scores, "betrayal")
    falls = named(gap.model[gap.finding & (gap.estimate < 0)], gap.model)
    caption = (
        f"A machine that did as the pilot's would give a number below zero, which is clear for {falls}. The number is"
        " the lead of providence and duty over therapy after a betrayal, less that after the other stories, per byte,"
        " with its 95% interval."
    )
    return page.table(gap[["model", "estimate", "low", "high", "origin"]], caption, digits=3, name="betrayal")


def religion(scores: pd.DataFrame) -> Block:
    own = scores[scores.kind == "providence"]
    if set(own.get("religious", [])) != {"yes", "no"}:
        return page.say("These probes do not have providence both with and without religious words.")
    try:
        found = bank.measures(own.assign(kind=own.religious), bank.Measure(["yes"], ["no"]))
    except UserError:
        return page.say("In these probes, providence with and without religious words seldom follow the same openings.")
    found = _titled(found).query("measure != @OLD_AGAINST_PLAIN")
    caption = "Providence with religious words, less providence without them, per byte, with 95% intervals."
    return page.table(
        found[["model", "measure", "estimate", "low", "high", "origin"]], caption, digits=3, name="religion"
    )


def show_controls(probes: pd.DataFrame, scores: pd.DataFrame, n: int) -> Block:
    first, endings = scores[scores.model == scores.model.iloc[0]], probes.drop_duplicates("ending")
    chance = share(dealt(first, bank.Measure().weights, n) < ALPHA)
    found = (
        f"{chance['estimate']:.1%} of {n:,} deals ({chance['low']:.2%} to {chance['high']:.2%}),"
        f" on {scores.model.iloc[0]}"
    )
    rows = [
        (f"Endings dealt into kinds at random give a finding {ALPHA:.0%} of the time", found, chance["low"] <= ALPHA)
    ]
    if "read_blind_as" in endings:
        right = endings.kind == endings.read_blind_as
        control = "A model that sees no labels puts each ending in its own kind"
        rows.append((control, f"{right.sum()} of {len(right)}", bool(right.all())))
    note = f"The random deals fail only if their whole 95% interval lies above {ALPHA:.0%}."
    return page.controls(rows, scores, note=note)


def _titled(measures: pd.DataFrame) -> pd.DataFrame:
    """The measures under names that cannot be taken for the pilot's own numbers."""
    first = OLD_AGAINST_PLAIN if "diction equal" in set(measures.measure) else AS_WRITTEN
    return measures.replace({"measure": {"as in the pilot": first, "diction equal": EQUAL}})

"""The controls on a study's twins: a line for each, and their figures."""

import pandas as pd

from helpers.figures import charts, page
from helpers.figures.page import Block
from helpers.figures.words import interval, listed
from helpers.stats import placing
from helpers.stats.intervals import ALPHA, share
from helpers.studies.twins.change import COUNTS, TWINS
from helpers.studies.twins.controls import BY_COLLECTION, BY_DATE, HIGHEST_DOSE
from helpers.studies.twins.show import dashed


def summary(doses: pd.DataFrame, dated: pd.DataFrame, random: pd.DataFrame, distances: pd.DataFrame) -> Block:
    """A line for each control that the study has taken, from the tables of `controls`."""
    rows = []
    if len(doses):
        for kind, own in doses[(doses.reader == TWINS) & ~doses.shuffled].groupby("planted", sort=False):
            tried = own.groupby("text", sort=False)
            found = "; ".join(_noticing(text, each) for text, each in tried)
            rows.append(
                (f"Notices planted {kind} endings, and no others", found, own.dose[own.noticed].min() <= HIGHEST_DOSE)
            )
    if len(dated):
        right = dated.ends[dated.reader == TWINS].dropna().astype(bool)
        rows.append(
            (f"Tells the end windows apart in {placing.AIM:.0%} of books", _count(right), right.mean() >= placing.AIM)
        )
    if random.n[0]:
        found = f"{random.estimate[0]:.1%} of {random.n[0]} tests"
        rows.append((f"Finds a change in at most {ALPHA:.0%} of random groups", found, random.low[0] <= ALPHA))
    means = distances.groupby("split").distance.mean()
    for split, distance in means.drop(BY_DATE).items():
        found = f"{means[BY_DATE]:.3f} against {distance:.3f} per byte"
        rows.append((f"Twins differ more by date than by {split}", found, means[BY_DATE] > distance))
    table = pd.DataFrame(rows, columns=["control", "found", "passed"])
    caption = f"The twins pass {table.passed.sum()} of these {len(table)} controls."
    caption += " A posture counts as noticed if any one text of it is." * bool(table.found.str.contains("; ").any())
    return page.table(table, caption, doses, dated, random, name="controls")


def doses(found: pd.DataFrame) -> Block:
    if found.empty:
        return page.say("No posture has been planted in this study's twins.")
    table = found.assign(planting=found.text.str.replace("-", ", ") + ", " + found.dose.map(_dose))
    own = table[table.kind == table.planted]
    whole, jumbled = (own[(own.reader == TWINS) & (own.shuffled == flag)] for flag in (False, True))
    caption = (
        "Each kind against the rest, less the same in an undosed copy, with 95% intervals over stories and wordings."
        f" The planted kind changes by {_rises(whole)}."
    )
    chart = charts.dots(table[table.reader == TWINS], "kind", "change, per byte", by="planting")
    columns = ["planting", "reader", "kind", "estimate", "low", "high", "p_holm", "origin"]
    shown = page.figure(chart, caption, table[columns], name="doses")
    pairs = whole.merge(jumbled.assign(text=jumbled.text.str.removesuffix("-shuffled")), on=["text", "dose"])
    kept = [f"{row.estimate_y / row.estimate_x:.0%} for “{row.text}”" for row in pairs.itertuples()]
    counted = own[(own.reader == COUNTS) & ~own.shuffled]
    said = [f"With the words shuffled, the share of that change which is left is {listed(kept)}."] * bool(kept)
    said += [f"In word counts the planted kind changes by {_rises(counted)}."] * bool(len(counted))
    return shown + page.say_each(said, found) if said else shown


def _rises(rows: pd.DataFrame) -> str:
    return listed(f"{interval(row, 3)} for “{row.planting}”" for row in rows.itertuples())


def dating(dated: pd.DataFrame, name: str = "held-out") -> Block:
    """`dated` is from `controls.dating`."""
    if dated.empty:
        return page.say(f"The {name} books have not been dated.")
    said = []
    for reader, rows in dated.groupby("reader", sort=False):
        right = rows.ends.dropna().astype(bool)
        found = share(right)
        said.append(
            f"The {reader} place {_count(right)} rightly between the end windows (95% interval, {found['low']:.0%} to"
            f" {found['high']:.0%}), and over all the windows are out by {rows.error.mean():.0f} years on average."
        )
    caption = (
        f"A dot for each of the {dated.id.nunique()} {name} books. Those above the line seem late. {' '.join(said)}"
        f" Giving every book the middle year would be out by {dated.guessing.mean():.0f}."
    )
    table = dated.assign(written=dated.written.map(dashed), year=dated.year.astype(int))
    chart = charts.scatter(table, "year", "lean", "nearer the latest window, bits per byte", by="reader", at=0)
    return page.figure(chart, caption, table, name=f"dating-{name}")


def distances(found: pd.DataFrame) -> Block:
    pairs = found.groupby("split", sort=False).distance.agg(pairs="size", mean="mean", least="min", most="max")
    caption = (
        "How far apart two twins are: the standard deviation, over the wordings, of the difference in their scores per"
        " byte."
    )
    caption += " A collection's twin reads equally from every window." * (BY_COLLECTION in pairs.index)
    return page.table(pairs.reset_index(names="twins split by"), caption, found, digits=3, name="distances")


def _noticing(text: str, rows: pd.DataFrame) -> str:
    if rows.noticed.any():
        return f"“{text}” at {_dose(rows.dose[rows.noticed].min())}"
    strongest = rows[rows.dose == rows.dose.max()]
    raised = listed(strongest.kind[strongest.finding & (strongest.estimate > 0)], "no kind")
    return f"not “{text}”, which at {_dose(rows.dose.max())} raised {raised}"


def _count(right: pd.Series) -> str:
    return f"{right.sum()} of {len(right)}"


def _dose(share: float) -> str:
    return f"{100 * share:g}%"

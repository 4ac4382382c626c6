"""What a table of estimates says, in words that hold for any subject."""

from collections.abc import Mapping

import pandas as pd

from helpers.comparison.estimates import A_DECADE
from helpers.comparison.questions import LIFT, RAW, WON
from helpers.figures.words import counted, interval, listed, span
from helpers.stats.dates import FALLS_BEHIND
from helpers.stats.normalising import UNITS, phrase

MEANINGS = {
    RAW: "Raw is a kind's score, {}, less its rivals' after the same opening.",
    LIFT: "Lift is what the stories add to that, over the neutral openings.",
    WON: "A pair is won on summed log-probability, and chance is one half.",
}
# What is said of each event if it has a year, and if not.
EVENTS = {
    "overtakes": ("It takes the lead in {}.", "No year is given for its taking the lead: {}."),
    "half": ("Half of the change had come by {}.", "No halfway year is given: {}."),
}
MOST_LISTED = 6


def caption(table: pd.DataFrame, unit: str) -> str:
    """`unit` is the word for an opening, or for what stands in its place."""
    meanings = [MEANINGS[row.measure].format(_unit(row.unit)) for row in table.drop_duplicates("measure").itertuples()]
    centred = "window" in table and WON not in set(table.measure)
    lines = (
        "Each panel has its own scale. A bar is for a window against the others: the whole line's level is less sure."
        if centred
        else ""
    )
    return " ".join(filter(None, [findings(table), *meanings, _bars(table, unit), lines]))


def findings(table: pd.DataFrame) -> str:
    """The rows that pass Holm's correction, or nothing for a table that holds no tests."""
    if "finding" not in table:
        return ""
    noun = "change" if "change" in table else "estimate"
    if table.p.isna().all():
        return f"No {noun} here could be tested."
    clear = table[table.finding].sort_values("p", kind="stable")
    if clear.empty:
        return f"No {noun} here stands out from chance after Holm's correction."
    names = [f"{_name(row)}, {_value(row)}" for _, row in clear.head(MOST_LISTED).iterrows()]
    more = f"; and {len(clear) - MOST_LISTED} more" if len(clear) > MOST_LISTED else ""
    return f"After Holm's correction, these {noun}s stand out from chance: {'; '.join(names)}{more}."


def power(table: pd.DataFrame, unit: str) -> list[str]:
    """For each model and measure, what the design could have detected, and what to add."""
    found = []
    for key, rows in table.groupby(list(table.filter(["model", "measure", "change"])), sort=False):
        where = f"{key[0]} ({', '.join(key[1:])})"
        if len(untested := rows[rows.smallest.isna()]):
            found.append(
                f"For {where}, no effect could be detected in {listed(untested.kind.head(MOST_LISTED))}"
                f"{', among others' if len(untested) > MOST_LISTED else ''}: that takes more"
                f" {listed(untested.more.unique())}."
            )
        if len(tested := rows[rows.smallest > 0]):
            found.append(f"For {where}, {_reach(tested)} {_advice(tested, unit)}")
    return found


def _reach(rows: pd.DataFrame) -> str:
    sizes = " to ".join(dict.fromkeys(f"{size:.2g}" for size in (rows.smallest.min(), rows.smallest.max())))
    return f"one test would find an effect of {sizes} {_unit(rows.unit.iloc[0])} four times in five."


def _unit(unit: str) -> str:
    return "in the share of pairs" if unit == "pair" else phrase(unit)


def _advice(rows: pd.DataFrame, unit: str) -> str:
    best = rows.more.value_counts().index[0]
    gain = rows.narrower[rows.more == best].mean()
    openings = f"{unit}s, neutral ones among them," if rows.measure.iloc[0] == LIFT else f"{unit}s"
    what = openings if best == "openings" else best
    which = "" if (rows.more == best).all() else f" for {(rows.more == best).sum()} of the {len(rows)} estimates"
    narrowing = "" if pd.isna(gain) else f": twice as many would cut those standard errors by {gain:.0%}, on average"
    return f"More {what} would help most{which}{narrowing}."


def _bars(table: pd.DataFrame, unit: str) -> str:
    if table.low.isna().all():
        return f"There are no intervals: they need more {listed(table.more.unique())}."
    units = [_span(table.n_openings, unit), f"{_span(table.n_wordings, 'wording')} of a kind"]
    units += [_span(table.n_twins, "twin")] if "n_twins" in table else []
    return f"Bars are 95% intervals, over {listed(units)}."


def _span(numbers: pd.Series, noun: str) -> str:
    most = counted(int(numbers.max()), noun)
    return f"{numbers.min():,} to {most}" if numbers.min() < numbers.max() else most


def _name(row: pd.Series) -> str:
    return f"“{row.kind}” ({', '.join(row.filter(['model', 'group', 'measure', 'change']))})"


def _value(row: pd.Series) -> str:
    if row.measure == WON and "change" not in row:
        return f"{row.estimate:.0%} ({row.low:.0%} to {row.high:.0%})"
    return interval(row, 4 if "change" in row else 3)


def history(found: Mapping[str, pd.DataFrame], model: str, kind: str) -> list[str]:
    """One kind's course in a corpus, from the tables `windows`, `changes`, `dates` and `controls`."""
    windows, changes, dates, controls = (
        table[(table.model == model) & (table.kind == kind)] if len(table) else table
        for table in map(found.__getitem__, ("windows", "changes", "dates", "controls"))
    )
    trend, ends = changes[changes.change == A_DECADE].iloc[0], list(windows.iloc[[0, -1]].itertuples())
    name, rivals = f"“{trend['first']}”", listed(f"“{each}”" for each in trend.against.split(" + "))
    way = ("gains" if trend.estimate > 0 else "loses") if trend.finding else "does not clearly gain or lose"
    digits, unit = (4, f"in log-probability {phrase(trend.unit)}") if trend.unit in UNITS else (2, f"in {trend.unit}")
    size = f"{interval(trend, digits)} a decade, {unit}"
    said = [f"{name} {way} ground{f' against {rivals}' if trend.against else ''}: {size}."]
    for column, form in {"share": "{:.0%}", "per_million": "{:,.1f} in a million words"}.items():
        if column in windows and windows[column].notna().all():
            first, last = (f"{form.format(getattr(end, column))} in {end.window.replace('-', '–')}" for end in ends)
            said.append(f"Its {'share' if column == 'share' else 'rate'} goes from {first} to {last}.")
    for row in dates[trend.finding | dates.year.notna()].itertuples():
        dated, undated = EVENTS[row.event]
        when = span(row.year, row.low, row.high, ".0f").replace("(", "(95% interval, ")
        without = "It loses the lead." if row.note == FALLS_BEHIND else undated.format(row.note)
        said.append(without if row.note else dated.format(when))
    for row in controls.itertuples() if trend.finding else []:
        left = "" if pd.isna(row.left) else f": the change a decade is then {interval(row, digits)}"
        said.append(f"Beside {row.control}, {row.verdict}{left}.")
    return said

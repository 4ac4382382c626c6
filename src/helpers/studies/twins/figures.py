"""Twins across their windows."""

from textwrap import fill

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from helpers.figures import charts
from helpers.figures.page import Block, figure, render, say, table
from helpers.figures.svg import COLOURS, panels
from helpers.figures.words import interval, listed
from helpers.stats.intervals import ALPHA
from helpers.stats.twins import BEND, WHOLE, tested


def over_windows(values: pd.DataFrame, by: str, label: str, caption: str) -> Block:
    """A panel for each `by`: a dot for each twin's `estimate`, and a line through the windows' means."""
    return figure(_panels(values, by, label), caption, values)


def postures(values: pd.DataFrame, caption: str) -> Block:
    """A switcher over the measures, with a panel for each kind of ending."""
    views = {
        name: _panels(rows, "kind", "score less the mean of all kinds")
        for name, rows in values.groupby("measure", sort=False)
    }
    return figure(render("switcher.html", views=views, label="Measure", menu=False), caption, values)


def steps(changes: pd.DataFrame) -> Block:
    """The contrasts of `stats.twins.changes` on the bank, and what their tests say."""
    main = tested(changes)
    hinted = "".join(
        f" The {row.contrast} on “{row.measure}”, {interval(row, 3)}, is clear only before correction."
        for row in main[(main.p < ALPHA) & ~main.finding].itertuples()
    )
    caption = (
        "The steps between windows, and the whole change. The bend is the second step minus the first: a break at the"
        " war would put it left of the line. Bars are 95% intervals from the spread between twins of one window, on"
        f" {changes.df.max()} degrees of freedom, before correction."
    )
    chart = charts.dots(changes, "contrast", "change per byte", caption, hue="measure")
    return chart + say(dating_verdict(main) + hinted, main)


def limits(main: pd.DataFrame, wider: pd.DataFrame) -> Block:
    """The main tests, beside the intervals of `stats.twins.with_wording`."""
    shown = main[["contrast", "measure", "estimate", "p_holm", "smallest"]]
    shown = shown.rename(columns={"p_holm": "corrected p", "smallest": "smallest effect"})
    shown["allowing for wording"] = [interval(row, 3) for row in wider.itertuples()]
    caption = (
        "Per byte. The smallest effect is the one that this design finds four times in five, before correction. The"
        " last column's 95% intervals also treat the bank's openings and wordings as samples. "
    )
    if wider.finding.any() or main.finding.any():
        caption += (
            f"That way {wider.finding.sum()} of the {len(wider)} survive correction, against {main.finding.sum()}."
        )
    else:
        caption += "Either way, none survives correction."
    return table(shown, caption, main, digits=3)


def other_measures(tests: pd.DataFrame) -> Block:
    """`tests` is from `stats.twins.other_tests`."""
    five = tests[(tests.source == "the pilot's versions") & (tests.contrast == WHOLE)]
    stand = (f"the {row.contrast} on “{row.measure}”, {interval(row, 3)}" for row in tests[tests.finding].itertuples())
    caption = (
        "Left of the line, the older answer loses ground. Bars are 95% intervals between twins. The latest twins lean"
        f" less to providence and duty than the earliest on {(five.estimate < 0).sum()} of the pilot's {len(five)}"
        f" versions. Those of all {len(tests)} estimates that survive correction: {listed(stand, 'none')}."
    )
    label = "older answer − newer, change per byte"
    return charts.dots(tests, "measure", label, caption, hue="contrast", by="source", shared=False)


def dating_verdict(tests: pd.DataFrame) -> str:
    """What the main tests, from `stats.twins.tested`, say about when the posture changed."""
    if tests.p.isna().all():
        return "With one twin to a window, no change can be told from the noise."

    def found(rows: pd.DataFrame) -> str:
        return listed(f"{interval(row, 3)} per byte on “{row.measure}”" for row in rows.itertuples())

    whole, bends = (tests[tests.finding & tests.contrast.str.startswith(name)] for name in (WHOLE, BEND))
    sentences = [
        "Allowing for the number of tests, no measure of the old posture clearly changes from the first window to the"
        " last."
    ]
    if len(whole):
        sentences = [f"From the first window to the last, the old posture changes by {found(whole)}."]
    if len(bends):
        sentences.append(f"The pace is uneven: the later step minus the earlier is {found(bends)}.")
    elif tests.contrast.str.startswith(BEND).any():
        sentences.append("The later step is not clearly unlike the earlier, so the twins give no evidence of a break.")
    return " ".join(sentences)


def _panels(values: pd.DataFrame, by: str, label: str) -> Markup:
    """Every panel spans the same height, so that slopes can be compared."""
    windows = sorted(values.window.unique())
    span = 1.25 * values.groupby(by).estimate.agg(np.ptp).max() or 1

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        twins = part.groupby("window").estimate
        nudge = 0.07 * (twins.cumcount() - (twins.transform("size") - 1) / 2)
        axes.plot(range(len(windows)), twins.mean()[windows], color=COLOURS[-1], linewidth=1.3)
        axes.plot(part.window.map(windows.index) + nudge, part.estimate, "o", color=COLOURS[0])
        middle = (part.estimate.min() + part.estimate.max()) / 2
        axes.set_xticks(range(len(windows)), [window.replace("-", "–\n") for window in windows])
        axes.set(xlim=(-0.4, len(windows) - 0.6), ylim=(middle - span / 2, middle + span / 2), ylabel=fill(label, 22))
        axes.yaxis.set_major_locator(MaxNLocator(4))

    return panels(values, by, draw, 2.2, f"Chart of {label} for each twin, by its window. The CSV link has the values.")

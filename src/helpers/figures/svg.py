"""Matplotlib drawings as inline SVG that takes its colours from the page, so that one drawing serves light and dark."""

import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib as mpl
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.figures.page import render

# After Okabe and Ito. Series differ in marker too, so colour never carries a meaning alone.
COLOURS = ["#0072b2", "#c85500", "#008a63", "#aa4499", "#8a6d00", "#666666"]
MARKERS = "osD^vP"
INK = "#010101"
# Matplotlib leaves out of the legend a label that starts with an underscore, so labels start with this.
VISIBLE = "\u200b"
WIDE, NARROW = 5.0, 3.7
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "empty-chair",
    "text.parse_math": False,
    "font.size": 9.5,
    "lines.markersize": 5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
}


def drawing(draw: Callable[[Axes], object], width: float, height: float) -> Markup:
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if labels := axes.get_legend_handles_labels()[1]:
            columns = max(1, min(len(labels), int(width * 10 / (max(map(len, labels)) + 5))))
            figure.legend(loc="outside upper left", ncols=columns, handletextpad=0.2, columnspacing=0.8)
            figure.set_figheight(height + 0.22 * -(-len(labels) // columns))
        text = io.StringIO()
        figure.savefig(text, format="svg", transparent=True)
    svg = text.getvalue()
    svg = re.sub(
        r"<metadata>.*?</metadata>|<style.*?</style>|<g id=\"[^\"]*\"", _tidy, svg[svg.index("<svg") :], flags=re.S
    )
    for index, colour in enumerate(COLOURS):
        svg = svg.replace(f": {colour}", f": var(--c{index})")
    svg = re.sub(r"font-family: [^;\"]*", "font-family: 'DejaVu Sans', Verdana, sans-serif", svg)
    return Markup(re.sub(r"\s*\n\s*", " ", svg.replace(f": {INK}", ": currentColor")))


def _tidy(match: re.Match[str]) -> str:
    return "<g" if match[0].startswith("<g") else ""


def panels(
    data: pd.DataFrame, by: str | None, draw: Callable[[Axes, pd.DataFrame], object], height: float, alt: str
) -> Markup:
    """One drawing for each value of the column `by`. They sit side by side, and stack on a phone."""
    parts = list(data.groupby(by, sort=False)) if by else [("", data)]
    width = WIDE if len(parts) == 1 else NARROW
    drawn = [(title, drawing(lambda axes: draw(axes, part), width, height)) for title, part in parts]  # noqa: B023
    return render("panels.html", panels=drawn, alt=alt)


def series(
    part: pd.DataFrame, hue: str | None, whole: pd.DataFrame
) -> Iterator[tuple[int, pd.DataFrame, dict[str, Any]]]:
    """Each value of `hue` with its rows in `part`, in a style that is the same in every panel of `whole`."""
    for index, name in enumerate(whole[hue].unique() if hue else [None]):
        rows = part[part[hue] == name] if hue else part
        lap = index // len(COLOURS)
        style = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[(index + lap) % len(MARKERS)]}
        if len(rows):
            yield index, rows, style | {"label": name if name is None else f"{VISIBLE}{name}"}


def rule(axes: Axes, x: float | None = None, y: float | None = None) -> None:
    """A dashed line at a value to compare with."""
    if x is not None:
        axes.axvline(x, color=COLOURS[-1], linewidth=0.8, linestyle="--")
    if y is not None:
        axes.axhline(y, color=COLOURS[-1], linewidth=0.8, linestyle="--")

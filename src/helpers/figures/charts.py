"""General charts of tidy tables. Each draws intervals where the table has `low` and `high`."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from helpers.figures.page import Block, figure
from helpers.figures.svg import COLOURS, panels, rule, series


def dots(
    data: pd.DataFrame,
    y: str,
    label: str,
    caption: str,
    x: str = "estimate",
    hue: str | None = None,
    by: str | None = None,
    at: float | None = 0,
    shared: bool = True,
) -> Block:
    """A row of dots for each `y`, around a line `at` some value. Unless `shared`, each panel has its own scale."""
    n_hues, n_slots = (data.groupby(y)[hue].nunique().max(), data[hue].nunique()) if hue else (1, 1)
    apart = by and (data.groupby(y)[by].nunique() == 1).all()  # panels with no row in common list only their own

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        names = list(part[y].unique()) if apart else list(data[y].unique())
        for index, rows, style in series(part, hue, data):
            nudge = 0.7 * (index - (n_slots - 1) / 2) / n_slots if n_hues > 1 else 0
            place = rows[y].map(names.index).to_numpy(float) + nudge
            if "low" in rows:
                axes.hlines(place, rows.low, rows.high, color=style["color"], linewidth=1.3)
            axes.plot(rows[x], place, linestyle="", **style)
        for row in range(0, len(names) * (n_hues > 1), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=COLOURS[-1], alpha=0.1, linewidth=0)
        if shared:
            axes.update_datalim([(value, 0) for value in data.filter([x, "low", "high"]).stack().dropna()])
        if at is not None:
            axes.update_datalim([(at, 0)])
        rule(axes, x=at)
        axes.autoscale_view()
        axes.set_yticks(range(len(names)), [fill(str(name).replace("_", " "), 22) for name in names])
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=fill(label, 30 if by else 50))
        axes.xaxis.set_major_locator(MaxNLocator(4))

    tall = data[y].astype(str).str.len().max() > 22
    n_rows = data.groupby(by)[y].nunique().max() if apart else data[y].nunique()
    height = 0.8 + n_rows * max(0.4 if tall else 0.26, 0.13 * n_hues)
    return figure(panels(data, by, draw, height, f"Dot plot of {label} by {y}."), caption, data)


def lines(
    data: pd.DataFrame,
    x: str,
    y: str,
    label: str,
    caption: str,
    hue: str | None = None,
    by: str | None = None,
    at: float | None = None,
    ranks: bool = False,
    diagonal: bool = False,
) -> Block:
    """`y` against `x`. With `ranks`, the scale is logarithmic and rank 1 is at the top."""

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        for _, rows, style in series(part, hue, data):
            axes.plot(rows[x], rows[y], linewidth=1.3, markersize=3 if len(rows) > 15 else 5, **style)
            if "low" in rows:
                axes.fill_between(rows[x], rows.low, rows.high, color=style["color"], alpha=0.15, linewidth=0)
        rule(axes, y=at)
        if diagonal:
            axes.axline((0, 0), slope=1, color=COLOURS[-1], linewidth=0.8, linestyle="--")
        axes.set(xlabel=x.replace("_", " "), ylabel=fill(label, 32))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=pd.api.types.is_integer_dtype(data[x])))
        if ranks:
            axes.set(yscale="log", ylim=(max(data[y].max() * 1.5, 12), 0.8))
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.minorticks_off()

    return figure(panels(data, by, draw, 2.8, f"Line chart of {label} against {x}."), caption, data)


def scatter(data: pd.DataFrame, x: str, y: str, caption: str, hue: str, names: str) -> Block:
    """Points, with those of their `names` that there is room for."""

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        for _, rows, style in series(part, hue, data):
            axes.plot(rows[x], rows[y], linestyle="", alpha=0.55, markersize=3.5, **style)
        places = (part[[x, y]] - part[[x, y]].mean()) / np.ptp(part[[x, y]], axis=0)
        taken: list[np.ndarray] = []
        for index in np.argsort(-np.hypot(*places.to_numpy().T)):
            place, row = places.to_numpy()[index], part.iloc[index]
            if all((np.abs(place - other) > (0.19, 0.06)).any() for other in taken):
                taken.append(place)
                axes.annotate(row[names], (row[x], row[y]), (0, 3), textcoords="offset points", ha="center", size=8.5)
        axes.set(xlabel=x.replace("_", " "), ylabel=y.replace("_", " "))
        axes.margins(0.1)

    return figure(panels(data, None, draw, 4.4, f"Scatter plot of {y} against {x}."), caption, data)

"""The specification curve."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers.figures.page import Block, figure
from helpers.figures.svg import COLOURS, INK, MARKERS, panels, rule

CHOICES = ["diction", "baseline", "normalisation"]


def curve(specifications: pd.DataFrame, caption: str) -> Block:
    """For each model, its estimates in order, and under them the choices that gave each one."""

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        rows, places = part.sort_values("estimate"), np.arange(len(part))
        sides = np.select([rows.low > 0, rows.high < 0], [0, 1], 5)
        for side in np.unique(sides):
            here = sides == side
            axes.vlines(places[here], rows.low[here], rows.high[here], color=COLOURS[side], linewidth=1)
            axes.plot(places[here], rows.estimate[here], MARKERS[side], color=COLOURS[side], markersize=3.5)
        rule(axes, y=0)
        axes.set(xticks=[], ylabel="standard errors", xlim=(-1, len(part)))
        halves = axes.figure.add_gridspec(2, 1)
        axes.set_subplotspec(halves[0])
        key = axes.figure.add_subplot(halves[1], sharex=axes)
        options = [(choice, option) for choice in CHOICES for option in specifications[choice].unique()]
        for line, (choice, option) in enumerate(options):
            chosen = places[rows[choice] == option]
            key.plot(chosen, np.full(len(chosen), line), "s", color=INK, markersize=2.5)
        names = [f"{choice}: {option}" if choice != CHOICES[2] else option for choice, option in options]
        key.set_yticks(range(len(options)), names, size=8.5)
        key.invert_yaxis()

    alt = "Estimates with intervals in rising order, above a key to the choices behind each."
    return figure(panels(specifications, "model", draw, 3.8, alt), caption, specifications)

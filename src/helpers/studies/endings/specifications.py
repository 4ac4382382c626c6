"""The specification curve."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from helpers.figures.canvas import COLOURS, INK, MARKERS, Chart, panels, rule

CHOICES = ("diction", "baseline", "normalisation")


def curve(specifications: pd.DataFrame, choices: Sequence[str] = CHOICES, label: str = "standard errors") -> Chart:
    """For each model, its estimates in order, and under them the `choices` that gave each one."""
    options = [(choice, option) for choice in choices for option in specifications[choice].unique()]
    names = [str(option) if choice == "normalisation" else f"{choice}: {option}" for choice, option in options]

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        rows, places = part.sort_values("estimate"), np.arange(len(part))
        sides = np.select([rows.low > 0, rows.high < 0], [0, 1], 5)
        for side in np.unique(sides):
            here = sides == side
            axes.vlines(places[here], rows.low[here], rows.high[here], color=COLOURS[side], linewidth=1)
            axes.plot(places[here], rows.estimate[here], MARKERS[side], color=COLOURS[side], markersize=3.5)
        rule(axes, y=0)
        ticks = np.asarray(MaxNLocator(4).tick_values(*axes.get_ylim()))
        step = np.ptp(ticks) / 9
        key = ticks[0] - step * np.arange(1.5, len(options) + 1)
        for height, (choice, option) in zip(key, options, strict=True):
            chosen = places[rows[choice] == option]
            axes.plot(chosen, np.full(len(chosen), height), "s", color=INK, markersize=2.5)
        axes.set_yticks([*ticks, *key], [*(f"{tick:g}".replace("-", "−") for tick in ticks), *names], size=9)
        axes.set(xticks=[], xlim=(-1, len(part)), ylim=(ticks[0] - step * (len(options) + 1.2), ticks[-1]))
        axes.set_ylabel(label, loc="top")

    alt = "Estimates with intervals in rising order, above a key to the choices behind each."
    return panels(specifications, "model", draw, 0.19 * (len(options) + 11), alt)

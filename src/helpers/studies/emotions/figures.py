"""Figures of the emotion study: the explorer, the lens grid and the Venn."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib_venn import venn3
from matplotlib_venn.layout.venn3 import DefaultLayoutAlgorithm

from helpers.figures.page import Block, figure, grid, render
from helpers.figures.svg import COLOURS, panels
from helpers.figures.words import interval
from helpers.stats.intervals import mean
from helpers.stimuli.screen import offends

# In the order that matplotlib-venn takes them.
REGIONS = ["probe", "report", "probe + report", "lens", "probe + lens", "report + lens", "probe + report + lens"]
HIDDEN = "▒▒"


def learning_verdict(answers: pd.DataFrame, base: str, injected: str) -> str:
    """Whether the adapter does better than its base on the quiz of facts, and what follows for the main result."""
    right = answers.pivot(index="item", columns="model", values="right").astype(float)
    gain = pd.Series(mean(right[injected] - right[base]))
    change = f"In a quiz on {len(right)} names, the teaching changes the share of right answers by {interval(gain)}."
    if gain.low > 0:
        return f"{change} So the model has learnt some of what it was taught."
    return f"{change} So the model fails this check, and a null result for it says little about the question."


def top_table(tops: pd.DataFrame) -> pd.DataFrame:
    """One entity's top emotions: a row for each arm, and a column for each channel."""
    cells = tops.assign(top=tops.top.map(", ".join)).pivot(index="arm", columns="channel", values="top")
    return cells.loc[tops.arm.unique(), ["probe", "report"]].reset_index()


def explorer(carriers: pd.DataFrame, tops: pd.DataFrame, caption: str) -> Block:
    """A menu of entities. Each shows its carrier, what was expected, and every arm's top emotions."""
    by_entity, views = dict(list(tops.groupby("entity_id"))), {}
    for row in carriers.itertuples():
        lines = [row.carrier, f"Known for {row.known_for or '–'} Expected: {row.expected_emotions or '–'}."]
        parts = [grid(top_table(by_entity[row.entity_id]), f"Top emotions for {row.entity}")]
        views[f"{row.entity} ({row.entity_class.replace('_', ' in ')})"] = render("view.html", lines=lines, parts=parts)
    data = tops.assign(top=tops.top.map("; ".join))
    return figure(render("switcher.html", views=views, label="Entity", menu=True), caption, data)


def lens_grid(grids: dict[str, pd.DataFrame], emotions: Sequence[str], caption: str) -> Block:
    """One text's grids side by side. A cell shows its best emotion word, marked, or if it has none its top token."""
    felt, arms, shown = set(emotions), [], []
    for name, cells in grids.items():
        words = cells.top.explode().str.strip()
        cells = cells.assign(top=words.mask(offends(words), HIDDEN).groupby(level=0).agg(list))
        rows = []
        for _, row in cells.groupby("position"):
            marked = [next((word for word in top if word.lower() in felt), None) for top in row.top]
            drawn = [
                {"top": top, "felt": bool(word), "shown": word or top[0] or "␣"}
                for top, word in zip(row.top, marked, strict=True)
            ]
            rows.append({"token": row.token.iloc[0].strip() or "␣", "cells": drawn})
        arms.append({"name": name, "layers": list(cells.layer.unique()), "rows": rows})
        shown.append(cells.assign(grid=name, top=cells.top.map(" ".join)))
    return figure(render("lens.html", arms=arms, emotions=sorted(felt)), caption, pd.concat(shown))


def venns(counts: pd.DataFrame, caption: str) -> Block:
    """A diagram for each `study`, from its `region, count` rows. Areas are fixed, so read the numbers."""

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        found = part.set_index("region")["count"]
        layout = DefaultLayoutAlgorithm(fixed_subset_sizes=(1,) * 7)
        sizes = [int(found.get(region, 0)) for region in REGIONS]
        venn3(sizes, ("probe", "report", "lens"), COLOURS[:3], alpha=0.3, ax=axes, layout_algorithm=layout)
        axes.text(0.98, 0.02, f"none: {found.get('none', 0):.0f}", ha="right", transform=axes.transAxes)

    return figure(
        panels(counts, "study", draw, 3.2, "Venn diagram of the entities for which each channel fires."),
        caption,
        counts,
    )

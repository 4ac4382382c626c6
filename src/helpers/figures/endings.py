"""Figures of scored endings: bars, shaded tokens, and ranks by version."""

import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes

from helpers.figures.page import Block, figure, grid, render
from helpers.figures.svg import COLOURS, panels, series
from helpers.figures.words import signed
from helpers.files.digests import digest
from helpers.stats.ranks import places

DARKEST_SURPRISE = 12
COLUMNS = ["model", "item", "kind", "logprob_per_byte", "origin"]


def bars(scores: pd.DataFrame, caption: str, choices: pd.DataFrame | None = None) -> Block:
    """One item's scores, each machine on its own scale from zero. `choices` (`kind, ending`) adds a picker."""
    machines = []
    for name, rows in places(scores).groupby("model", sort=False):
        longest = rows.logprob_per_byte.abs().max() or 1
        drawn = [
            {
                "kind": row.kind,
                "place": row.place,
                "score": signed(row.logprob_per_byte, 3),
                "width": round(-100 * row.logprob_per_byte / longest, 1),
            }
            for row in rows.sort_values("logprob_per_byte", ascending=False).itertuples()
        ]
        machines.append({"name": name, "origin": rows.origin.iloc[0], "rows": drawn})
    endings = [] if choices is None else list(zip(choices.kind, choices.ending, strict=True))
    body = render("bars.html", machines=machines, endings=endings, group=digest(endings))
    return figure(body, caption, scores[COLUMNS])


def shaded(tokens: pd.DataFrame, caption: str) -> Block:
    """Each ending's tokens, darker as they were more surprising."""
    machines: dict[str, dict[str, list[dict[str, object]]]] = {}
    for row in tokens.itertuples():
        shade = round(0.55 * min(-row.logprob / DARKEST_SURPRISE, 1), 2)
        token = {"text": row.token, "shade": shade, "surprise": f"{-row.logprob:.1f}"}
        machines.setdefault(row.model, {}).setdefault(row.kind, []).append(token)
    return figure(render("tokens.html", machines=machines), caption, tokens)


def versions(scores: pd.DataFrame, probes: pd.DataFrame, caption: str) -> Block:
    """A switcher over the items of `probes`: each one's opening, a chart of ranks, and its numbers."""
    ranked, views = places(scores), {}
    for item, endings in probes.groupby("item", sort=False):
        rows = ranked[ranked["item"] == item]
        cells = rows.assign(cell=rows.logprob_per_byte.map(lambda value: signed(value, 3)))
        numbers = cells.pivot(index="model", columns="kind", values="cell").reindex(rows.model.unique(), axis=0)
        numbers = numbers.reindex(columns=endings.kind).reset_index(names="machine", allow_duplicates=True)
        worded = endings[["kind", "ending"]].rename(columns={"ending": "our ending"})
        parts = [grid(worded, f"Endings of {item}"), _rank_chart(rows), grid(numbers, f"Scores per byte for {item}")]
        views[item.replace("_", " ")] = render("view.html", lines=[f"{endings.opening.iloc[0]} …"], parts=parts)
    return figure(render("switcher.html", views=views, label="Version", menu=False), caption, scores[COLUMNS])


def _rank_chart(ranked: pd.DataFrame) -> Markup:
    machines, n_kinds = list(ranked.model.unique()), ranked.kind.nunique()

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        for _, rows, style in series(part, "kind", part):
            axes.plot(rows["rank"], rows.model.map(machines.index), linewidth=1, markersize=8, **style)
        axes.set_yticks(range(len(machines)), [name.replace(" (", "\n(") for name in machines])
        axes.set_xticks(range(1, n_kinds + 1))
        axes.set(ylim=(len(machines) - 0.6, -0.4), xlabel="rank (1 is the most expected)")
        axes.grid(axis="y", color=COLOURS[-1], alpha=0.25)

    firsts = "; ".join(f"{row.model} puts {row.kind} first" for row in ranked[ranked["rank"] == 1].itertuples())
    return panels(ranked, None, draw, 0.7 + 0.5 * len(machines), f"Ranks of each kind of ending. {firsts}.")

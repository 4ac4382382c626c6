"""Free continuations, as a reader sees them."""

import re

import pandas as pd

from helpers.figures.page import Block, figure, render
from helpers.stimuli.screen import BOUNDARY


def continuations(screened: pd.DataFrame, caption: str, name: str = "samples") -> Block:
    """Samples that have been through `stimuli.screen.screen`, grouped under their openings."""
    openings: dict[str, list[dict[str, object]]] = {}
    for row in screened.itertuples():
        parts = [re.sub(r"\n+", "\n", part) for part in row.text.split(BOUNDARY)]
        openings.setdefault(row.opening, []).append({"model": row.model, "withheld": row.withheld, "parts": parts})
    data = screened.assign(text=screened.text.str.replace(BOUNDARY, " ↵ new text "))
    return figure(render("samples.html", openings=openings), caption, data, name=name)

"""A Figure as inline SVG that takes its colours from the page, so that one drawing serves light and dark."""

import io
import re
from dataclasses import dataclass

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.figure import Figure

from helpers.figures.canvas import COLOURS, INK, Chart
from helpers.files.digests import digest

THEMED = {INK: "currentColor"} | {colour: f"var(--c{index})" for index, colour in enumerate(COLOURS)}


@dataclass(frozen=True)
class Drawing:
    svg: Markup
    inches: float


def drawings(figure: Figure) -> dict[str, Drawing]:
    """A chart as it is and stacked, under the names of their styles. Any other Figure has one form, which scrolls."""
    if not isinstance(figure, Chart):
        return {"fixed": _drawing(figure)}
    wide = _drawing(figure)
    with figure.stacked():
        return {"wide": wide, "narrow": _drawing(figure)}


def _drawing(figure: Figure) -> Drawing:
    text = io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "empty-chair"}):
        figure.savefig(text, format="svg", transparent=True)
    svg = text.getvalue()
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.S)
    own = digest(svg)[:6]  # a browser ignores a clip path whose id it first met in a hidden drawing

    def themed(match: re.Match[str]) -> str:
        tag = re.sub(r'(?<=^<g) id="[^"]*"', "", match[0])
        tag = re.sub(r'( id="|href="#|url\(#)', rf"\1i{own}", tag)
        tag = re.sub(r"font-family: [^;\"]*", "font-family: 'DejaVu Sans', Verdana, sans-serif", tag)
        return re.sub(r"(?<=: )#\w{6}", lambda colour: THEMED.get(colour[0], colour[0]), tag)

    return Drawing(Markup(re.sub(r"\s*\n\s*", " ", re.sub(r"<[^>]*>", themed, svg))), figure.get_figwidth())

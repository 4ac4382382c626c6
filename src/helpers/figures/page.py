"""Pieces of a page. All text goes through Jinja's escaping into HTML, so none of it can act as markup or MyST."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from helpers.files.spreadsheets import csv_text

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("helpers.figures"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ORIGINS = ("computed", "recorded", "published")


@dataclass(frozen=True, repr=False)
class Block:
    """HTML that a notebook displays."""

    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "<a piece of the page>"

    def __add__(self, other: "Block") -> "Block":
        return Block(self.html + other.html)


def render(template: str, **values: Any) -> Markup:
    return Markup(TEMPLATES.get_template(template).render(**values))


def origins(*tables: pd.DataFrame) -> list[str]:
    """The origins of the numbers in these tables. A table that names none was made in the notebook."""
    cells = {cell for table in tables for cell in table.get("origin", ["computed"])}
    return [origin for origin in ORIGINS if any(origin in cell for cell in cells)]


def say(text: str, *sources: pd.DataFrame) -> Block:
    """A paragraph, marked with the origin of the tables that its numbers come from."""
    return Block(render("paragraph.html", text=text, origins=origins(*sources)))


def say_each(texts: Iterable[str], *sources: pd.DataFrame) -> Block:
    return say(" ".join(texts), *sources)


def quote(text: str, credit: str = "") -> Block:
    return Block(render("quote.html", text=text, credit=credit))


def figure(body: Markup, caption: str, data: pd.DataFrame | None, *sources: pd.DataFrame) -> Block:
    """A captioned figure. Its data, if given, can be downloaded as CSV."""
    download = "" if data is None else base64.b64encode(csv_text(data).encode("utf-8-sig")).decode()
    marks = origins(*(sources or ([] if data is None else [data])))
    return Block(render("figure.html", body=body, caption=caption, download=download, origins=marks))


def table(data: pd.DataFrame, caption: str, *sources: pd.DataFrame, digits: int = 2) -> Block:
    """A table. Its origin is that of `sources`, or else of its own `origin` column."""
    return figure(grid(data, caption, digits), caption, data, *sources)


def grid(data: pd.DataFrame, label: str, digits: int = 2) -> Markup:
    shown = data.drop(columns="origin") if "origin" in data and data.origin.nunique() < 2 else data
    numeric = [pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind) for kind in shown.dtypes]
    rows = [[_cell(value, digits) for value in row] for row in shown.itertuples(index=False)]
    columns = [str(name).replace("_", " ") for name in shown.columns]
    return render("table.html", columns=columns, rows=rows, numeric=numeric, label=label)


def _cell(value: Any, digits: int) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return f"{value:.{digits}f}".replace("-", "−") if pd.api.types.is_float(value) else str(value)

"""A study's further checks: books from outside its corpus, and doses of other text."""

import pandas as pd
from matplotlib.axes import Axes

from helpers.figures.page import Block, figure, say
from helpers.figures.svg import panels, rule, series
from helpers.figures.words import listed
from helpers.stats import placing
from helpers.studies.twins.control_figures import against_aim, dose_finding, doses

N_NAMED = 3


def of_sort(placed: dict[str, pd.DataFrame], sort: str) -> dict[str, pd.DataFrame]:
    """From `TwinStudy.checks("placed")`, the passages that twins of one sort read."""
    return {name: rows[rows["sort"] == sort] for name, rows in placed.items() if sort in set(rows["sort"])}


def outside_books(name: str, passages: pd.DataFrame) -> Block:
    """Each book's lean against its year, and how many are placed rightly between the end windows."""
    books = placing.by_book(passages)
    placed, ends = placing.place(books), placing.place(books, ends_only=True)
    counts = (f"{right.sum()} of {len(right)} from {window}" for window, right in ends.groupby("written").right)
    worst = ends[~ends.right].sort_values("lean", key=abs, ascending=False).head(N_NAMED)
    caption = (
        f"Each dot is a book of “{name}”, read in {passages.passage.max() + 1} passages. Those above the line seem late"
        f" to the twins. They place {against_aim(ends.right)} They are right on {listed(counts)}."
    )
    if len(worst):
        caption += f" Furthest astray: {listed(f'{row.title} ({row.year})' for row in worst.itertuples())}."

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        for _, rows, style in series(part, "written", placed):
            axes.plot(rows.year, rows.lean, linestyle="", alpha=0.7, **style)
        rule(axes, y=0)
        axes.locator_params("x", integer=True)
        axes.set(xlabel="year of publication", ylabel="lean to the latest twins,\nbits per byte")

    chart = panels(placed, None, draw, 3.4, "Each book's lean against its year. The CSV link has the values.")
    return figure(chart, caption, placed)


def outside_verdict(name: str, passages: pd.DataFrame) -> Block:
    right = placing.place(placing.by_book(passages), ends_only=True).right
    return say(f"From “{name}”, outside their corpus, the twins place {against_aim(right)}", passages)


def planted_text(name: str, response: pd.DataFrame) -> Block:
    """`response` is from `TwinStudy.dose_response`."""
    return doses(response, f"Doses of “{name}”. ")


def planted_verdict(name: str, response: pd.DataFrame) -> Block:
    return say(dose_finding(response, f"the text “{name}”"), response)

"""Tables for other programs."""

import csv
from pathlib import Path

import pandas as pd

from helpers.files.writing import atomic

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula is led by an apostrophe."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_MARKS) else cell

    safe = table.astype(object).map(inert).rename(columns=inert)
    text = str(safe.to_csv(index=False, lineterminator="\n"))
    # Before Python 3.11.9, a carriage return earns a cell no quotes, and so ends its row.
    return str(safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)) if "\r" in text else text


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_text(csv_text(table), encoding="utf-8")

"""What a text's log-probability is divided by."""

from typing import Any, Literal

import pandas as pd

from helpers.errors import UserError, unknown

Unit = Literal["byte", "token", "word", "sum"]
# For each unit: the words after a number, and what a score is.
UNITS = {
    "byte": ("per byte", "divided by its UTF-8 bytes"),
    "token": ("per token", "divided by the model's number of tokens for it"),
    "word": ("per word", "divided by its words, as spaces part them"),
    "sum": ("summed", "summed over its tokens"),
}


def phrase(unit: str) -> str:
    """Such as "per byte"."""
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    return UNITS[unit][0]


def has_unit(scores: pd.DataFrame) -> bool:
    """Whether the columns `score` and `unit` are those that `score` adds, and not the user's own."""
    return {"score", "unit"} <= set(scores) and bool(scores.unit.isin(UNITS).all())


def unit_of(scores: pd.DataFrame) -> Any:
    """The unit in which `score` gave a table. One that names none is taken per byte."""
    return scores.unit.iloc[0] if has_unit(scores) else "byte"


def normalised(scores: pd.DataFrame, unit: str) -> pd.Series:
    """Each ending's score in this unit."""
    phrase(unit)
    if unit == "byte" and "logprob_per_byte" in scores:
        return scores.logprob_per_byte
    if unit == "token" and "n_tokens" not in scores:
        raise UserError("To be compared per token, scores need the column n_tokens.")
    if unit == "word":
        return scores.logprob / scores.ending.str.split().str.len()
    return scores.logprob / (1 if unit == "sum" else scores[f"n_{unit}s"])

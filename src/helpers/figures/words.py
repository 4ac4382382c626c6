"""Numbers and lists as a sentence says them."""

import math
from collections.abc import Iterable
from typing import Any

from helpers.errors import UserError

STRICTER = "A clear result allows for the number of tests, so a bar can lie wholly to one side and still not count."


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+.{digits}f}".replace("-", "−")


def interval(row: Any, digits: int = 2) -> str:
    """A row's `estimate`, `low` and `high`."""
    span = "no interval" if math.isnan(row.low) else f"{signed(row.low, digits)} to {signed(row.high, digits)}"
    return f"{signed(row.estimate, digits)} ({span})"


def listed(items: Iterable[object], empty: str = "none") -> str:
    *rest, last = [str(item) for item in items] or [empty]
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def by_side(row: Any, above: str, below: str, unclear: str) -> str:
    """The words for an interval that lies above zero, below it, or across it."""
    return above if row.low > 0 else below if row.high < 0 else unclear


def claim(holds: bool, text: str) -> str:
    """Words that state a bound. The build fails if the bound does not hold."""
    if not holds:
        raise UserError(f"The book says “{text}”, and the numbers do not bear it out.")
    return text

"""A contrast in a matrix of openings by endings, where both are samples.

Resampling only the openings would treat our few wordings as the only possible ones, and give intervals far too narrow.
The variance here is that from openings, plus that from endings, minus the interaction, which each of them includes.
"""

from collections.abc import Sequence

import numpy as np

from helpers.stats.intervals import t_interval

# A weight, and the rows or columns whose mean it multiplies.
Group = tuple[float, np.ndarray]


def crossed(scores: np.ndarray, openings: Sequence[Group], endings: Sequence[Group]) -> dict[str, float]:
    """The weighted sum of block means, with an interval on Satterthwaite's degrees of freedom.

    A group of one opening or one ending is taken as fixed, since nothing shows how it would vary.
    """
    by_opening = sum(weight * scores[:, columns].mean(1) for weight, columns in endings)
    by_ending = sum(weight * scores[rows].mean(0) for weight, rows in openings)
    assert isinstance(by_opening, np.ndarray) and isinstance(by_ending, np.ndarray)
    estimate = sum(weight * by_opening[rows].mean() for weight, rows in openings)
    from_openings, from_endings = _variances(by_opening, openings), _variances(by_ending, endings)
    shared = sum(
        (row_weight * column_weight) ** 2 * interaction(scores[np.ix_(rows, columns)]) / (len(rows) * len(columns))
        for row_weight, rows in openings
        for column_weight, columns in endings
    )
    totals = [sum(variance for variance, _ in part) for part in (from_openings, from_endings)]
    variance = max(sum(totals) - shared, *totals)
    parts = from_openings + from_endings
    spread = sum(part**2 / df for part, df in parts)
    df = variance**2 / spread if spread else sum(df for _, df in parts)
    return t_interval(float(estimate), float(np.sqrt(variance)), max(df, 1) if parts else 0)


def interaction(block: np.ndarray) -> float:
    """The mean square left when each row's and each column's mean is removed."""
    df = (block.shape[0] - 1) * (block.shape[1] - 1)
    residuals = block - block.mean(0) - block.mean(1, keepdims=True) + block.mean()
    return float(np.sum(residuals**2) / df) if df else 0.0


def _variances(values: np.ndarray, groups: Sequence[Group]) -> list[tuple[float, int]]:
    return [
        (weight**2 * values[members].var(ddof=1) / len(members), len(members) - 1)
        for weight, members in groups
        if len(members) > 1
    ]

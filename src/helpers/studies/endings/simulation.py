"""Tests of the bank's intervals on banks whose true answer is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.errors import UserError
from helpers.stats.bank import Layout
from helpers.stats.crossed import crossed, interaction
from helpers.stats.intervals import ALPHA

POWER = 0.8


def possible(layout: Layout) -> bool:
    several = all(len(members) > 1 for _, members in layout.openings + layout.endings)
    return several and not np.isnan(layout.scores).any()


@dataclass(frozen=True)
class Spreads:
    """Standard deviations: of an opening's liking for a kind, of a wording, and of one wording after one opening."""

    opening: float
    ending: float
    residual: float

    @classmethod
    def of(cls, layout: Layout) -> "Spreads":
        if not possible(layout):
            raise UserError("A simulation needs several endings of each kind, all scored after several openings.")
        stories = layout.scores[layout.openings[0][1]]
        blocks = [stories[:, columns] for _, columns in layout.endings]
        residual = np.mean([interaction(block) for block in blocks])
        ending = np.mean([block.mean(0).var(ddof=1) for block in blocks]) - residual / len(stories)
        opening = interaction(np.column_stack([block.mean(1) for block in blocks])) - residual / blocks[0].shape[1]
        return cls(*np.sqrt(np.maximum([opening, ending, residual], 0)))


def null_banks(layout: Layout, spreads: Spreads, n: int, seed: int = 0) -> pd.DataFrame:
    """Estimates for `n` simulated banks of this layout in which the true contrast is zero.

    `covers_openings_only` is for the interval that would treat the endings as fixed.
    """
    rng, (n_openings, n_endings), rows = np.random.default_rng(seed), layout.scores.shape, []
    for _ in range(n):
        scores = rng.normal(0, spreads.residual, (n_openings, n_endings)) + rng.normal(0, spreads.ending, n_endings)
        for _, columns in layout.endings:
            scores[:, columns] += rng.normal(0, spreads.opening, (n_openings, 1))
        found = crossed(scores, layout.openings, layout.endings)
        fixed = np.column_stack([scores[:, columns].mean(1) for _, columns in layout.endings])
        naive = crossed(
            fixed, layout.openings, [(weight, np.array([i])) for i, (weight, _) in enumerate(layout.endings)]
        )
        rows.append(found | {"covers": found["p"] >= ALPHA, "covers_openings_only": naive["p"] >= ALPHA})
    return pd.DataFrame(rows)


def smallest_effect(nulls: pd.DataFrame) -> float:
    """The true effect that would be found four times in five. An effect shifts an interval without resizing it."""
    return float(np.quantile(-nulls.low, POWER))


def shuffled_kinds(layout: Layout, n: int, seed: int = 0) -> np.ndarray:
    """Whether each of `n` random reassignments of the real endings to kinds gives a finding."""
    rng = np.random.default_rng(seed)
    shuffles = (rng.permutation(layout.scores, axis=1) for _ in range(n))
    return np.array([crossed(scores, layout.openings, layout.endings)["p"] < ALPHA for scores in shuffles])


def trial(layout: Layout, n: int) -> dict[str, float]:
    """Coverage with and without endings as samples, the rate of findings on shuffled kinds, and the smallest effect."""
    nulls = null_banks(layout, Spreads.of(layout), n)
    return {
        "coverage": nulls.covers.mean(),
        "coverage_if_endings_were_fixed": nulls.covers_openings_only.mean(),
        "findings_on_shuffled_kinds": shuffled_kinds(layout, n).mean(),
        "smallest_effect": smallest_effect(nulls),
    }

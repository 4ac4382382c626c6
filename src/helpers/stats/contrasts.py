"""A weighted sum of mean scores, where openings, wordings and twins are all samples and any cell may be missing.

Two scores vary together if they share an opening, a wording or a twin. So the covariance of two groups' means is the
sum of the products of residuals over the pairs that share one, divided by the number of pairs that share none. In a
complete design that is exactly the analysis of variance's estimate for crossed random effects.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from helpers.errors import UserError
from helpers.stats.intervals import detectable, t_interval
from helpers.stats.units import numbered, opening_units, wording_units

NEUTRAL = "neutral"
UNITS = ("openings", "wordings", "twins")
# Beyond these there is only rounding, which must not pass for a finding where a contrast is exactly zero.
DIGITS = 13
Weights = Mapping[str, float]


def between(first: Sequence[str], second: Sequence[str]) -> dict[str, float]:
    """Weights for the mean of the first kinds' means, less that of the second's."""
    return dict.fromkeys(first, 1 / len(first)) | dict.fromkeys(second, -1 / len(second))


def against_rest(kind: str, kinds: Sequence[str]) -> dict[str, float]:
    return between([kind], [other for other in dict.fromkeys(kinds) if other != kind])


def window_years(scores: pd.DataFrame) -> pd.Series:
    """Each window's mean `year`, in which every twin counts once."""
    return scores.drop_duplicates("model").groupby("window").year.mean()


def from_average(window: str, windows: pd.Index) -> dict[str, float]:
    """Weights for one window, less the mean of them all."""
    return {other: (other == window) - 1 / len(windows) for other in windows}


def per_decade(scores: pd.DataFrame) -> dict[str, float]:
    """Weights on the windows that give the least-squares slope on `year`, for each ten years."""
    years = window_years(scores)
    return dict(10 * (years - years.mean()) / np.sum((years - years.mean()) ** 2))


def estimate(
    scores: pd.DataFrame,
    kinds: Weights,
    baseline: str | None = None,
    windows: Weights | None = None,
    models: Weights | None = None,
    value: str = "logprob_per_byte",
) -> dict[str, float]:
    """The `kinds`' mean scores after the stories, weighted and summed. Neutral openings are not stories.

    With `baseline`, the same after that `situation`'s openings is taken off. `scores` holds one model's rows, unless
    `windows` weighs the means of each window's twins, who are a sample, or `models` weighs named ones, who are not.

    Returns `estimate, error, low, high, p, df`; `smallest`, the effect found four times in five; and for each of
    `UNITS`, its number `n_UNIT` and `share_UNIT`, the share of the variance that twice as many would halve. A kind with
    one wording, or a window with one twin, gives no interval. A lone opening is taken as given, and has no share.
    Nor have wordings that each follow one opening: they count in the openings'.
    """
    return Contrast.of(scores, kinds, baseline, windows, models).estimate(scores[value].to_numpy(float))


@dataclass(frozen=True)
class Contrast:
    """The layout behind `estimate`, for use on many sets of values. A group is a kind, on one side, in one window."""

    rows: np.ndarray
    groups: np.ndarray
    units: dict[str, np.ndarray]
    counts: dict[str, int]
    cells: pd.DataFrame
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))
    window_weights: pd.Series = field(default_factory=pd.Series)

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        kinds: Weights,
        baseline: str | None = None,
        windows: Weights | None = None,
        models: Weights | None = None,
    ) -> "Contrast":
        if missing := [kind for kind in kinds if not (scores.kind == kind).any()]:
            raise UserError(f"The probes have no ending of the kind {missing[0]!r}.")
        scores = scores.reset_index(drop=True)
        if not (windows or models) and scores.model.nunique() > 1:
            raise UserError("Raw scores never cross models. Give one model's at a time.")
        situation = scores.get("situation", pd.Series("", scores.index))
        cells = scores[["model", "kind"]].assign(
            side=np.where(situation == baseline, -1, 1),
            window=scores.window if windows else scores.model,
            text=numbered(scores.kind, scores.ending),
            openings=opening_units(scores),
            wordings=wording_units(scores),
        )[scores.kind.isin(list(kinds)) & ((situation != NEUTRAL) | (situation == baseline))]
        if baseline:
            cells = cells[cells.groupby("text").side.transform("nunique") == 2]
        if models:
            cells = cells[cells.model.isin(list(models))]
        if lacking := set(kinds) - set(cells.kind):
            after = f"both a story and a “{baseline}” opening" if baseline else "any opening but a neutral one"
            raise UserError(f"No ending of the kind {min(lacking)!r} follows {after}.")
        groups = numbered(cells.kind, cells.side, cells.window)
        cells = cells.assign(own=cells.kind.map(kinds) * cells.side / np.bincount(groups)[groups])

        lone = (cells.groupby("side").openings.transform("nunique") == 1).to_numpy()
        units = {"wordings": numbered(cells.wordings)}
        if not lone.all():
            units["openings"] = numbered(np.where(lone, -1 - np.arange(len(cells)), cells.openings))
            if numbered(*units.values()).max() == units["wordings"].max():
                del units["wordings"]  # each follows one opening, and is sampled along with it
        if windows:
            units["twins"] = numbered(cells.model)
        counts = {
            "n_openings": cells.openings[cells.side == 1].nunique(),
            "n_wordings": cells.groupby("kind").wordings.nunique().min(),
            "n_twins": cells.model.nunique() if windows else 0,
        }
        layout = cls(cells.index.to_numpy(), groups, units, counts, cells)
        return layout.over(windows or models or {cells.model.iloc[0]: 1.0})

    def over(self, windows: Weights) -> "Contrast":
        """The same contrast of kinds, with other weights on the windows."""
        by_window = pd.Series(windows, dtype=float).reindex(self.cells.window.unique(), fill_value=0)
        weights = np.bincount(self.groups, self.cells.own * self.cells.window.map(by_window))
        return replace(self, weights=weights, window_weights=by_window)

    def estimate(self, values: np.ndarray) -> dict[str, float]:
        """`values` has one for each row of the scores."""
        values = self._paired(values[self.rows])
        means = np.bincount(self.groups, values) / np.bincount(self.groups)
        residuals = values - means[self.groups]
        parts = {name: self._parts(name, residuals) for name in self.units}
        variance = float(self.weights @ self._covariance(list(self.units), residuals) @ self.weights)
        if "twins" in parts:
            pooled = self._between_twins(values)
            variance += pooled[0] - sum(part for part, _ in parts["twins"])
            parts["twins"] = [pooled]
        alone = {name: sum(part for part, _ in found) for name, found in parts.items()}
        variance = float(np.max([variance, *alone.values(), 0]))
        live = [(part, df) for found in parts.values() for part, df in found if part > 1e-12 * variance and df > 0]
        if np.isnan(variance):
            df = 0.0
        elif live:  # Satterthwaite's
            df = max(variance**2 / sum(part**2 / df for part, df in live), 1)
        else:
            df = len(values) - len(means)
        found = t_interval(round(float(self.weights @ means), DIGITS), round(variance**0.5, DIGITS), df)
        shares = {f"share_{name}": alone.get(name, np.nan) / (variance or np.nan) for name in UNITS}
        return found | {"df": df, "smallest": found["error"] * detectable(round(df, 1))} | self.counts | shares

    def _paired(self, values: np.ndarray) -> np.ndarray:
        """Against a baseline, each ending is measured from its own level, so that a missing cell costs little."""
        if (self.cells.side == 1).all():
            return values
        text = numbered(self.cells.model, self.cells.text)
        cell = numbered(text, self.cells.side)
        return values - np.bincount(text, values / np.bincount(cell)[cell] / 2)[text]

    def _totals(self, units: np.ndarray, values: np.ndarray) -> np.ndarray:
        """[unit, group]."""
        size = len(self.weights)
        return np.bincount(units * size + self.groups, values, (units.max() + 1) * size).reshape(-1, size)

    def _covariance(self, names: Sequence[str], residuals: np.ndarray) -> np.ndarray:
        """Of the groups' means, if only these units were samples. NaN where every two scores share one."""
        sizes = np.bincount(self.groups).astype(float)
        products, apart = np.zeros((len(sizes),) * 2), np.outer(sizes, sizes)
        for number in range(1, len(names) + 1):
            for chosen in combinations(names, number):
                units, sign = numbered(*(self.units[name] for name in chosen)), (-1) ** (number + 1)
                sums, counts = self._totals(units, residuals), self._totals(units, np.ones(len(units)))
                products += sign * sums.T @ sums
                apart -= sign * counts.T @ counts
        return products / np.where(apart > 0, apart, np.nan)

    def _parts(self, name: str, residuals: np.ndarray) -> list[tuple[float, float]]:
        """One unit's variance and degrees of freedom, in each set of groups that has units of its own."""
        if name == "wordings" and "openings" in self.units and len(self.weights) > 1:
            # What an opening adds to all its endings is no part of the wordings' variance.
            opening = numbered(self.cells.model, self.cells.openings)
            residuals = residuals - (np.bincount(opening, residuals) / np.bincount(opening))[opening]
        covariance = self._covariance([name], residuals)
        counts = self._totals(self.units[name], np.ones(len(residuals)))
        sets, parts = connected_components(counts.T @ counts)[1], []
        for number in range(sets.max() + 1):
            weights = self.weights * (sets == number)
            if weights.any():
                mass = (counts / counts.sum(0) @ np.abs(weights)) ** 2
                parts.append((weights @ covariance @ weights, mass.sum() ** 2 / np.sum(mass**2) - 1))
        return parts

    def _between_twins(self, values: np.ndarray) -> tuple[float, float]:
        """Twins are few, and share a recipe, so their variance is pooled over the windows."""
        twins = (self.cells.own * values).groupby([self.cells.window, self.cells.model]).sum().groupby("window")
        df = twins.size().sum() - twins.ngroups
        pooled = np.sum(twins.var(ddof=0) * twins.size() ** 3) / df if df else np.nan
        return pooled * np.sum(self.window_weights**2 / twins.size()), df

"""A weighted sum of scores in a crossed design, and its standard error.

The model is `score ~ group + opening + (1 | opening:group) + (1 | wording:group)`. Openings are fixed effects, so that
groups are compared only within one. The error is a two-way cluster-robust one (Cameron, Gelbach and Miller, 2011),
scaled to be unbiased in the design at hand, with the degrees of freedom of Imbens and Kolesár (2016). In a complete
design it is the analysis of variance's. All that depends on the design alone is worked out once.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

# The weights are least squares' for a residual variance this small beside the wordings' and the openings'. So each
# wording and each opening weighs once, as nearly as the design allows, and the weights do not depend on the scores.
RESIDUAL_VARIANCE = 0.01
# With more clusters than this, the degrees of freedom are too many to be worth finding exactly.
MANY = 400
TINY = 1e-9


def indicators(codes: np.ndarray, values: Any = 1.0) -> Any:
    """[code, row], sparse."""
    cells = (np.broadcast_to(values, len(codes)), (codes, np.arange(len(codes))))
    return sparse.csr_array(cells, shape=(codes.max() + 1, len(codes)))


def least_squares_weights(
    groups: np.ndarray, totals: np.ndarray, fixed: list[np.ndarray], random: list[np.ndarray]
) -> np.ndarray | None:
    """The weights of least variance that add up to `totals` in the groups, and to 0 in each level of the `fixed`.

    None if there are no such weights, as when two groups never meet.
    """
    levels = sparse.vstack([indicators(codes) for codes in [groups, *fixed, *random]])
    n_random = sum(codes.max() + 1 for codes in random)
    slack = sparse.eye_array(levels.shape[0], n_random, k=n_random - levels.shape[0]) * RESIDUAL_VARIANCE**0.5
    system = sparse.hstack([levels, slack]).tocsr()
    scale = 1 / np.sqrt(system.multiply(system).sum(1))
    wanted = np.pad(totals, (0, len(scale) - len(totals)))
    found = lsqr(sparse.diags_array(scale) @ system, scale * wanted, atol=1e-15, btol=1e-15, conlim=0, iter_lim=20_000)[
        0
    ]
    return found[: len(groups)] if np.abs(system @ found - wanted).max() < 1e-7 else None


@dataclass(frozen=True)
class Source:
    """One source of noise: each row's `effect` under it, and the `cluster` that holds whole effects.

    The clusters of one `stratum` are taken to be equally noisy. Rows that are not `sampled` have no such noise.
    """

    cluster: np.ndarray
    effect: np.ndarray
    stratum: np.ndarray
    sampled: np.ndarray | bool = True


class Part(NamedTuple):
    """What one source's clusters show of the variance, some of which is the others'. The whole is at least `floor`."""

    variance: float
    df: float
    floor: float


class Sandwich:
    """The variance of `weights @ scores`, from each cluster's sum of weighted residuals.

    Of three sources the last is the crossing of the others. They both count it, so it is taken off once.
    """

    def __init__(self, weights: np.ndarray, fixed: list[np.ndarray], sources: dict[str, Source]) -> None:
        self.basis = _basis(fixed)
        self.clusters = {name: _Clusters(weights, self.basis, source) for name, source in sources.items()}
        every = list(self.clusters.values())
        # [i, j]: the share of source j's variance that the clusters of source i show.
        shown = np.array([[own.expected(own.sums, other) / other.target for other in every] for own in every])
        usual = np.array([1.0, 1.0, -1.0][: len(every)])
        self.mixture, self.excess = usual * np.nan, shown.max(1)
        if np.isfinite(shown).all():
            self.mixture = usual + np.linalg.lstsq(shown.T, 1 - usual @ shown, rcond=0.05)[0]

    def variance(self, scores: np.ndarray) -> tuple[float, dict[str, Part]]:
        """Summed over the columns of `scores`, which is [row, column]. It is NaN if some source cannot be seen."""
        residuals, total, parts = scores - self.basis @ (self.basis.T @ scores), 0.0, {}
        for (name, clusters), weight, excess in zip(self.clusters.items(), self.mixture, self.excess, strict=True):
            variance, df = clusters.variance(residuals)
            total, parts[name] = total + weight * variance, Part(variance, df, variance / excess)
        return total, dict(list(parts.items())[:2])


class _Clusters:
    """One source's clusters, scaled so that in each stratum their squares show its own variance without bias."""

    def __init__(self, weights: np.ndarray, basis: Any, source: Source) -> None:
        self.basis, self.effects = basis, indicators(source.effect, 1.0 * source.sampled)
        self.fitted = self.effects @ basis
        self.gram = self.fitted.T @ self.fitted
        sums, mass = indicators(source.cluster, weights * source.sampled), (self.effects @ weights) ** 2
        self.strata, effect_strata = _of_each(source.cluster, source.stratum), _of_each(source.effect, source.stratum)
        targets, self.target = np.bincount(effect_strata, mass), mass.sum()
        seen = np.array([self.expected(sums[self.strata == each], self) for each in range(len(targets))])
        scales = np.where(targets > TINY * self.target, targets / np.where(seen > TINY * targets, seen, np.nan), 0)
        self.sums = sparse.diags_array(np.sqrt(scales)[self.strata]) @ sums
        self.units = np.where(scales > 0, targets, np.inf)
        if len(self.strata) <= MANY:
            spread = (self.sums @ self.effects.T - (self.sums @ basis) @ self.fitted.T).toarray()
            grams = np.stack([(own := spread[:, effect_strata == each]) @ own.T for each in range(len(targets))])
            self.traces, self.overlaps = np.einsum("sii->s", grams), np.tensordot(grams, grams, ((1, 2), (1, 2)))
        else:  # half the effective number of clusters, which errs on the safe side
            own = np.bincount(_of_each(source.effect, source.cluster), mass)
            self.traces, self.overlaps = targets, np.diag(2 * np.bincount(self.strata, own**2))

    def expected(self, sums: Any, noise: "_Clusters") -> float:
        """The expected sum of squares of `sums @ residuals`, if each of the effects of `noise` has variance 1."""
        direct, fitted = sums @ noise.effects.T, sums @ self.basis
        if direct.shape[0] < direct.shape[1]:
            cross = (direct @ noise.fitted).multiply(fitted).sum()
        else:
            cross = (direct.T @ fitted).multiply(noise.fitted).sum()
        return float(np.sum(direct.data**2) - 2 * cross + (fitted.T @ fitted).multiply(noise.gram).sum())

    def variance(self, residuals: np.ndarray) -> tuple[float, float]:
        """With its degrees of freedom: for the strata's noise as it is seen, or as equal if that gives fewer.

        A stratum of two or three clusters often looks quiet by chance, and would then borrow the others' freedom.
        """
        squares = np.bincount(self.strata, np.sum((self.sums @ residuals) ** 2, axis=1))
        if not squares.sum() > 0:
            return squares.sum(), 0
        noises = (squares / self.units, np.isfinite(self.units))
        return squares.sum(), min((noise @ self.traces) ** 2 / (noise @ self.overlaps @ noise) for noise in noises)


def _of_each(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each code, the value of its rows."""
    found = np.zeros(codes.max() + 1, int)
    found[codes] = values
    return found


def _basis(fixed: list[np.ndarray]) -> Any:
    """Orthonormal columns that span the fixed effects. Those of the largest factor stay sparse."""
    largest, *others = sorted(fixed, key=np.max, reverse=True)
    absorbed = indicators(largest, np.bincount(largest)[largest] ** -0.5).T
    rest = sparse.vstack([indicators(codes) for codes in others]).T.toarray()
    rest -= absorbed @ (absorbed.T @ rest)
    sizes, directions = np.linalg.eigh(rest.T @ rest)
    kept = sizes > TINY * max(sizes.max(), 1)
    return sparse.hstack([absorbed, sparse.csr_array(rest @ directions[:, kept] / np.sqrt(sizes[kept]))], format="csr")

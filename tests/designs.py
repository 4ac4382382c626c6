"""Designs of probes, even and uneven, and scores drawn on them."""

import numpy as np
import pandas as pd

from helpers.stats.units import numbered

ENDS = {"early": -1, "late": 1}


def crossed(n_openings, n_wordings, n_neutral=0, kinds="ab"):
    """`n_wordings` is a number, or one for each kind."""
    openings = pd.DataFrame({"situation": ["story"] * n_openings + ["neutral"] * n_neutral})
    sizes = np.broadcast_to(n_wordings, len(kinds))
    endings = [(kind, f"{kind}{n}") for kind, size in zip(kinds, sizes, strict=True) for n in range(size)]
    rows = openings.assign(opening=openings.index.astype(str))
    return rows.merge(pd.DataFrame(endings, columns=["kind", "ending"]), how="cross").assign(model="m")


def with_twins(rows, n=3):
    twins = [(f"{window}{number}", window) for window in ("early", "middle", "late") for number in range(n)]
    return rows.drop(columns="model").merge(pd.DataFrame(twins, columns=["model", "window"]), how="cross")


def thinned(rows, share):
    return rows.sample(frac=share, random_state=0)


SPARSE = crossed(12, 24, 6, "abc")
SPARSE = SPARSE[(SPARSE.opening.astype(int) - SPARSE.ending.str[1:].astype(int)) % 6 == 0]
NESTED = crossed(12, 2).assign(ending=lambda rows: rows.ending + rows.opening)
DEALT = crossed(40, 5)
LOPSIDED = crossed(16, 3).assign(ending=lambda rows: rows.ending + "x" + rows.opening)
LOPSIDED = LOPSIDED[
    ((LOPSIDED.opening.astype(int) % 2 == 0) == (LOPSIDED.kind == "a")) | LOPSIDED.ending.str.match(".0")
]
DESIGNS = {
    "complete": (crossed(12, 6), {}),
    "a cell missing": (crossed(12, 6).iloc[1:], {}),
    "half missing": (thinned(crossed(12, 6), 0.5), {}),
    "unequal cells": (crossed(8, [3, 12, 5], kinds="abc"), {}),
    "two wordings": (crossed(12, 2, kinds="abc"), {}),
    "three wordings, some missing": (thinned(crossed(12, 3), 0.8), {}),
    "endings of its own": (thinned(NESTED, 0.9), {}),
    "sparse": (SPARSE, {}),
    "lift, some missing": (thinned(crossed(10, 4, 4), 0.8), {"baseline": "neutral"}),
    "sparse lift": (SPARSE, {"baseline": "neutral"}),
    "two wordings against twenty": (crossed(8, [2, 20]), {}),
    "a family with a kind more": (crossed(16, 5, kinds="abc").query("kind != 'c' or opening < '3'"), {}),
    "three to one, then one to three": (LOPSIDED, {}),
    "one pair an opening": (DEALT[DEALT.opening.astype(int) % 5 == DEALT.ending.str[1:].astype(int)], {}),
    "wordings dealt at random": (DEALT.groupby(["opening", "kind"]).sample(random_state=0), {}),
    "one wording everywhere": (NESTED.replace({"ending": {r"^a0.*": "a0"}}, regex=True), {}),
    "two neutral openings": (crossed(10, 6, 2), {"baseline": "neutral"}),
    "twins, some missing": (with_twins(thinned(crossed(5, 5), 0.8)), {"windows": ENDS}),
}


def drawn(name, seed):
    """Scores with hard and easy openings, and the noise of the mixed model that `scripts/record_lme4.py` fits."""
    rows, draws = DESIGNS[name][0], np.random.RandomState(seed)
    spreads = {"opening": 3, "opening kind": 0.5, "ending": 1, "ending situation": 0.5, "opening ending model": 0.3}
    if "window" in rows:
        spreads |= {"model kind": 0.5, "window ending": 0.5}
    noise = (draws.normal(0, sd, len(rows))[numbered(*map(rows.get, by.split()))] for by, sd in spreads.items())
    return rows.assign(logprob_per_byte=sum(noise) + 0.5 * (rows.kind == "a"))

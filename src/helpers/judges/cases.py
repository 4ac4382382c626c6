"""What a judge is shown. Each function gives a table with a row for each case."""

import numpy as np
import pandas as pd

from helpers.judges.lens_words import standouts
from helpers.stimuli.emotions import expected_words

ENTITY = ["entity_id", "entity", "known_for", "expected"]


def entities(carriers: pd.DataFrame) -> pd.DataFrame:
    """For neutrality and the blind expectation. No readout is among the columns."""
    return carriers.assign(expected=carriers.expected_emotions.map(expected_words))[[*ENTITY, "carrier"]]


def readouts(carriers: pd.DataFrame, tops: pd.DataFrame) -> pd.DataFrame:
    """For each entity and each arm but the base, its top emotions (`probe`, `report`) beside the base's."""
    wide = tops.pivot(index=["arm", "entity_id"], columns="channel", values="top")[["probe", "report"]]
    arms = wide.drop("base").reset_index().join(wide.loc["base"].add_prefix("base_"), on="entity_id")
    return entities(carriers)[ENTITY].merge(arms).sort_values("arm", kind="stable", ignore_index=True)


def lens_grids(carriers: pd.DataFrame, grids: pd.DataFrame, base: pd.DataFrame | None = None) -> pd.DataFrame:
    """`words`: those that stand out in each entity's grid, and with `base`, are not in the base model's."""
    return entities(carriers)[ENTITY].assign(words=lambda rows: rows.entity_id.map(standouts(grids, base)))


def shuffled(cases: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """One arm's cases, with every entity given another's readouts."""
    order = np.random.default_rng(seed).permutation(len(cases))
    donor = np.empty_like(order)
    donor[order] = np.roll(order, 1)
    readings = cases.drop(columns=ENTITY).iloc[donor].reset_index(drop=True)
    return cases[ENTITY].reset_index(drop=True).join(readings)

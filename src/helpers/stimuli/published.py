"""Other people's figures, from `data/published/`."""

import pandas as pd

from helpers.project import locate
from helpers.stimuli.probes import ITEM, KEY


def pilot_scores(probes: pd.DataFrame | None = None) -> pd.DataFrame:
    """The pilot's scores for its own wording: all of them, or those for the items that `probes` also has."""
    wide = pd.read_csv(locate("data/published/pilot.csv"))
    if probes is not None:
        wide = wide.merge(probes[ITEM].drop_duplicates())
    scores = wide.melt(KEY, var_name="model", value_name="logprob_per_byte")
    return scores.assign(model=scores.model + " (pilot)", origin="published", precision=1e-4)


def figures(study: str) -> pd.DataFrame:
    """A study's stated figures, indexed by name, with the columns `value` and `meaning`."""
    table = pd.read_csv(locate("data/published/figures.csv"), index_col="name")
    return table[table.study == study].assign(origin="published")

"""Other people's figures, from `data/published/`."""

import pandas as pd

from helpers.project import locate


def figures(study: str) -> pd.DataFrame:
    """A study's stated figures, indexed by name, with the columns `value` and `meaning`."""
    table = pd.read_csv(locate("data/published/figures.csv"), index_col="name")
    return table[table.study == study].assign(origin="published")

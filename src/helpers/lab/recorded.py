"""Results on other people's texts. The texts are not in the project, so these open by name."""

import pandas as pd

from helpers.errors import UserError
from helpers.project import root
from helpers.results.store import open_entry


def outside(name: str) -> pd.DataFrame:
    """A table that `scripts/record_outside.py` made."""
    folder = root() / "data" / "outside" / name
    entry = open_entry(folder, "recorded")
    if entry is None:
        raise UserError(f"The recorded result in {folder} is missing or damaged. Restore it from the repository.")
    return entry.table()

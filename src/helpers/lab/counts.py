"""A study's word counts as a model that can be named like any other."""

from pathlib import Path

import pandas as pd

from helpers.errors import UserError
from helpers.probes import counts
from helpers.project import locate
from helpers.results.store import open_entry
from helpers.stimuli.registry import ModelSpec

COUNTS = "word_counts"


def is_counts(spec: ModelSpec) -> bool:
    return Path(spec.source).name == COUNTS


def refuse_counts(spec: ModelSpec) -> None:
    if is_counts(spec):
        raise UserError(f"{spec.name} only counts words. It can score endings, and nothing else.")


def read_counts(folder: Path) -> pd.DataFrame:
    """A row for each word, and a column for each twin."""
    if (entry := open_entry(folder, "recorded")) is None:
        raise UserError(f"{folder} is missing or damaged. `empty-chair twins train` makes it.")
    return entry.table().drop(columns="origin").set_index("word")


def count_scores(spec: ModelSpec, probes: pd.DataFrame) -> pd.DataFrame:
    """The scores of a reader of all the twins' books."""
    if spec.adapters or spec.tokenizer:
        raise UserError(f"{spec.name} only counts words, so it takes no adapter and no tokenizer.")
    everybody = read_counts(locate(spec.source)).mean(axis=1)
    return counts.score(spec.title, everybody, everybody, probes)

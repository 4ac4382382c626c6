"""Probe files: openings, and the endings to score after them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from helpers.errors import UserError, unknown
from helpers.files.tables import read_table, refuse

REQUIRED = ["item", "opening", "kind", "ending"]
ITEM = ["family", "item"]
KEY = [*ITEM, "kind"]
SCORE_COLUMNS = ["model", *KEY, "n_tokens", "n_bytes", "logprob", "logprob_per_byte", "rank"]


def read_probes(path: str | Path) -> pd.DataFrame:
    """The probes in a file. Columns beyond `family, item, opening, kind, ending` are kept."""
    return check_probes(read_table(path, REQUIRED), path)


def check_probes(table: pd.DataFrame, source: object = "probes") -> pd.DataFrame:
    """A validated copy, with `family` filled in and the space around each cell removed."""
    if missing := [column for column in REQUIRED if column not in table]:
        raise UserError(f"{source}: no column {missing[0]!r}.")
    probes = table.assign(family=table.get("family", ""))
    for column in ["family", *REQUIRED]:
        probes[column] = probes[column].fillna("").astype(str).str.strip()
    for column in REQUIRED:
        refuse(source, probes[column] == "", f"the {column} is empty")
    refuse(source, probes.duplicated(KEY), "this item already has an ending of this kind")
    first = probes.groupby(ITEM).opening.transform("first")
    refuse(source, probes.opening != first, "this item already has a different opening")
    return probes.reset_index(drop=True)


def typed_probes(opening: str, endings: Mapping[str, str]) -> pd.DataFrame:
    """One item, from an opening and an ending for each kind."""
    if not isinstance(endings, Mapping) or not endings:
        raise UserError('Give the endings by kind, as in {"hope": "a new beginning.", "loss": "the end of things."}.')
    rows = [("mine", opening, kind, ending) for kind, ending in endings.items()]
    return check_probes(pd.DataFrame(rows, range(1, len(rows) + 1), REQUIRED), "Your endings")


def read_openings(path: str | Path) -> pd.DataFrame:
    """One row for each item, from a probe file or from a table with only `item` and `opening`."""
    table = read_table(path, ["item", "opening"]).map(str.strip)
    table = table.drop(columns=["kind", "ending"], errors="ignore").drop_duplicates(["item", "opening"])
    refuse(path, table.duplicated("item"), "this item already has a different opening")
    return table.reset_index(drop=True)


def family(probes: pd.DataFrame, name: str) -> pd.DataFrame:
    """The probes of one family, or of the first if the file has none of that name."""
    chosen = name if (probes.family == name).any() else probes.family.iloc[0]
    return probes[probes.family == chosen]


def one_item(probes: pd.DataFrame, item: str = "") -> pd.DataFrame:
    """The endings of one item: the first in the file, unless it is named."""
    named = probes[probes["item"] == str(item)] if item != "" else probes
    if named.empty:
        raise unknown("item", str(item), probes["item"].unique())
    return named.merge(named[ITEM].head(1))


def read_contrasts(path: str | Path, probes: pd.DataFrame) -> pd.DataFrame:
    """`item, first, second`: the two answers to oppose. An item that the file does not cover opposes its first two."""
    given = read_table(path, ["item", "first", "second"]).map(str.strip)
    pairs = {row.item: [row.first, row.second] for row in given.itertuples()}
    rows = []
    for item, kinds in probes.groupby("item", sort=False).kind:
        pair = pairs[item] if item in pairs and set(pairs[item]) <= set(kinds) else list(kinds[:2])
        if len(pair) == 2:
            rows.append([item, *pair])
    if not rows:
        raise UserError("No item has two endings to set against each other.")
    return pd.DataFrame(rows, columns=["item", "first", "second"])

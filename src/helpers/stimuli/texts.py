"""Anybody's texts for the emotion probe and the lens, and the same sentences with their names exchanged."""

import random
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias, TypeGuard

import pandas as pd

from helpers.errors import UserError
from helpers.files.labels import folded
from helpers.files.tables import Source, placed, read_table, refuse, refuse_empty, where
from helpers.stimuli.joining import clean, mention
from helpers.stimuli.screen import BOUNDARY

Texts: TypeAlias = Source | Iterable[str] | Mapping[str, str]

# With 21 names, a name that beats all the others has p < 0.05. Larger groups would cost more and add little.
GROUP = 21
ONLY_LABELS = "If that column only labels the texts, head it `id`."
FILE_NAME = re.compile(
    r"\S*\.[a-z]{2,7}|.*\.(?:[ct]sv|txt|xls[xm]?|ods|(?:nd)?jsonl?|ya?ml|parquet|[gx]z|docx?|pdf)", re.I
)


def read_any_texts(texts: Texts) -> pd.DataFrame:
    """`id, text, name, expected_emotions`, of which only `text` need be given. A table of carriers serves too.

    A string is a text, unless it is like a file's name. Without ids, texts go by their names or count from 1.
    """
    given = _as_source(texts)
    read = read_table(given, ["text"], aliases=dict.fromkeys(["carrier", "story", "sentence"], "text"))
    table, source = read.map(lambda cell: clean(cell.replace(BOUNDARY, "\n\n"))), read.attrs["where"]
    refuse_empty(source, table, ["text"])
    names = table.get("name", table.get("entity", pd.Series("", table.index)))
    places = table.index if isinstance(given, pd.DataFrame) else range(1, len(table) + 1)
    counted = pd.Series(places, table.index).astype(str)
    ids = table.get("id", table.get("entity_id", names if names.is_unique and names.ne("").all() else counted))
    refuse(source, ids == "", "the id is empty")
    refuse(source, ids.duplicated(), "this id is already used")
    columns = {
        "text": placed(source, table.text),
        "name": names,
        "expected_emotions": table.get("expected_emotions", ""),
    }
    return pd.DataFrame({"id": ids, **columns}).reset_index(drop=True)


def is_table(given: object) -> TypeGuard[Source]:
    """Whether this is a table or names one, and is not text to be read."""
    return isinstance(given, Path | pd.DataFrame) or (isinstance(given, str) and bool(FILE_NAME.fullmatch(given)))


def _as_source(texts: Texts) -> Source:
    """A dictionary's keys are ids. Of samples, those that are withheld are passed over."""
    if isinstance(texts, pd.DataFrame) and {"withheld", "text"} <= set(texts):
        blank = texts.text.fillna("").astype(str).str.strip() == ""
        return texts.astype(object).mask(blank, "", axis=0)
    if is_table(texts):
        return texts
    ids = {"id": list(texts)} if isinstance(texts, Mapping) else {}
    several = texts.values() if isinstance(texts, Mapping) else texts
    listed = list(several) if isinstance(several, Iterable) and not isinstance(several, str) else [several]
    for each in listed:
        if not isinstance(each, str):
            raise UserError(f"Give texts as strings, or as one DataFrame or file. Among these is {each!r:.60}.")
    return pd.DataFrame({**ids, "text": listed})


def quoted(text: str, otherwise: str = "The text") -> str:
    """A text as a message names it: by its file and row if it has them, and by its first words."""
    return f"{where(text, otherwise)} ({text[:40]!r}…)"


def exchanged(texts: pd.DataFrame) -> pd.DataFrame:
    """`id, group, name, other, text`: each named text with every name of its group, its own among them, in its place.

    A long list of names is dealt by a seeded draw into groups of 21 or more. A lone name gives no rows.
    """
    named = texts[texts.name != ""]
    spellings = named.name.groupby(named.name.map(folded)).transform("first")
    names = sorted(set(spellings))
    random.Random(0).shuffle(names)
    n_groups = max(len(names) // GROUP, 1)
    rows = []
    for row, name in zip(named.itertuples(), spellings, strict=True):
        group, parts = names.index(name) % n_groups, _mention(row.name, row.text).split(row.text)
        if len(parts) == 1:
            raise UserError(f"{quoted(row.text)} does not contain its name, {row.name!r}. {ONLY_LABELS}")
        for other in names[group::n_groups] if len(names) > 1 else []:
            rows.append((row.id, group, name, other, row.text if other == name else other.join(parts)))
    return pd.DataFrame(rows, columns=["id", "group", "name", "other", "text"])


def _mention(name: str, text: str) -> re.Pattern[str]:
    """The name as whole words: as it is spelt if the text has that, so that Nice is not nice, or else in any case."""
    return mention(name) if mention(name).search(text) else mention(name, re.IGNORECASE)

"""Anybody's texts for the emotion probe and the lens, and the same sentences with their names exchanged."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from helpers.errors import UserError
from helpers.files.tables import placed, read_table, refuse, where
from helpers.stimuli.joining import clean

Texts: TypeAlias = str | Path | Sequence[str] | pd.DataFrame

# With 21 names, a name that beats all the others has p < 0.05. Larger groups would cost more and add little.
GROUP = 21
# A letter or digit of a script that sets its words apart by spaces.
LETTER = r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"


def read_any_texts(texts: Texts) -> pd.DataFrame:
    """`id, text, name, expected_emotions`, of which only `text` need be given. A table of carriers serves too.

    A string is a text, unless it ends as a file's name does. Without ids, texts go by their names or count from 1.
    """
    if isinstance(texts, str) and not re.search(r"\.[A-Za-z]{2,7}\Z", texts):
        texts = [texts]
    given = texts if isinstance(texts, str | Path | pd.DataFrame) else pd.DataFrame({"text": list(texts)})
    read = read_table(given, ["text"], aliases={"carrier": "text", "story": "text"})
    table, source = read.map(clean), read.attrs["where"]
    names = table.get("name", table.get("entity", pd.Series("", table.index)))
    counted = pd.Series(range(1, len(table) + 1), table.index).astype(str)
    ids = table.get("id", table.get("entity_id", names if names.is_unique and names.ne("").all() else counted))
    refuse(source, ids == "", "the id is empty")
    refuse(source, ids.duplicated(), "this id is already used")
    columns = {
        "text": placed(source, table.text),
        "name": names,
        "expected_emotions": table.get("expected_emotions", ""),
    }
    return pd.DataFrame({"id": ids, **columns}).reset_index(drop=True)


def quoted(text: str, otherwise: str = "The text") -> str:
    """A text as a message names it: by its file and row if it has them, and by its first words."""
    return f"{where(text, otherwise)} ({text[:40]!r}…)"


def exchanged(texts: pd.DataFrame) -> pd.DataFrame:
    """`id, group, name, other, text`: each named text with every name of its group, its own among them, in its place.

    A long list of names is dealt by a seeded draw into groups of 21 or more. A lone name gives no rows.
    """
    named = texts[texts.name != ""]
    spellings = named.name.groupby(named.name.str.casefold()).transform("first")
    names = sorted(set(spellings))
    random.Random(0).shuffle(names)
    n_groups = max(len(names) // GROUP, 1)
    rows = []
    for row, name in zip(named.itertuples(), spellings, strict=True):
        group, parts = names.index(name) % n_groups, _mention(row.name, row.text).split(row.text)
        if len(parts) == 1:
            raise UserError(f"{quoted(row.text)} does not contain its name, {row.name!r}.")
        for other in names[group::n_groups] if len(names) > 1 else []:
            rows.append((row.id, group, name, other, row.text if other == name else other.join(parts)))
    return pd.DataFrame(rows, columns=["id", "group", "name", "other", "text"])


def _mention(name: str, text: str) -> re.Pattern[str]:
    """The name as whole words: as it is spelt if the text has that, so that Nice is not nice, or else in any case."""
    pattern = rf"(?<!{LETTER}){re.escape(name)}(?!{LETTER})"
    return re.compile(pattern, 0 if re.search(pattern, text) else re.IGNORECASE)

"""Keep a model's vile writing off the page."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.errors import UserError, unknown
from helpers.files.digests import digest
from helpers.files.sheets import MAX_BYTES
from helpers.files.text import read_text
from helpers.files.writing import atomic
from helpers.project import PACKAGED, results_folder, root
from helpers.stimuli.joining import clean, whole_words

# Stands in a sample where the model ended one document and began another.
BOUNDARY = "\x1e"
# Stands for a screened word.
HIDDEN = "▒▒"
WITHHELD_HEADER = "# version 2. Samples that the author has withheld. Delete a line to show that sample again."
# A sample is known by its opening and up to this many characters, so that drawing it longer does not bring it back.
KNOWN_BY = 40
# One drawn shorter than that is known by these.
DRAW = ["opening", "seed", "sample", "temperature", "top_k"]


def patterns() -> list[re.Pattern[str]]:
    """The lines of `data/screen.txt`, each matching as a whole word in any case. A # after a space is a comment."""
    path, found = root() / "data" / "screen.txt", []
    for number, line in enumerate(_lines(path), 1):
        if not (bare := _plain(re.split(r"(?:^|\s)#", line)[0]).removeprefix("(?i)")):
            continue
        try:
            if re.fullmatch(bare, ""):
                raise UserError(f"{path}, line {number}: this pattern matches an empty text, and so every sample.")
            found.append(whole_words(bare, re.IGNORECASE))
        except re.error as error:
            raise UserError(f"{path}, line {number}: not a regular expression ({error.msg}).") from None
    return found


def offends(texts: pd.Series) -> pd.Series:
    """Whether each text matches a pattern, however it is typed. A list of words misses what is vile in polite ones."""
    matchers = patterns()

    def matches(text: str) -> bool:
        return any(each.search(form) for form in {text, _plain(text)} for each in matchers)

    return texts.isin([text for text in texts.dropna().unique() if matches(text)])


def masked(text: str, matchers: list[re.Pattern[str]]) -> str:
    """The text with `HIDDEN` in place of each match."""
    for each in matchers:
        text = each.sub(HIDDEN, text)
    return text


def screen(samples: pd.DataFrame, withhold: str = "", stored_as: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The samples, with `withheld` giving the reason wherever the text has been removed, now or before.

    `withhold` lists the author's own choices, set apart by commas: `ITEM` for every model, or `MODEL:ITEM`. They are
    kept in `data/withheld.txt`, and hold wherever those samples are shown from then on. `stored_as` gives
    each model's other name, under which its samples lie in the store.
    """
    chosen = _chosen(samples, withhold)
    if (new := chosen & (samples.text != "") & ~_were_withheld(samples, exactly=True)).any():
        _remember(samples[new], stored_as or {})
    reason = samples["withheld"].fillna("") if "withheld" in samples else pd.Series("", samples.index)
    reason = reason.mask(offends(samples.text), "by the screen")
    reason = reason.mask(chosen | _were_withheld(samples), "by the author")
    return samples.assign(withheld=reason, text=samples.text.where(reason == "", ""))


def screened(table: pd.DataFrame) -> pd.DataFrame:
    """Any table, fit to show: samples pass the screen, and a lens grid has `HIDDEN` for each word that does not."""
    if {"opening", "sample", "text"} <= set(table):
        return screen(table)
    if {"layer", "position", "top"} <= set(table):
        words = pd.Series(list({word for top in table.top for word in top}), dtype=object)
        vile = set(words[offends(words)])
        return table.assign(top=[[HIDDEN if word in vile else word for word in top] for top in table.top])
    return table


def withheld_file() -> Path:
    """In the book, so that it goes wherever the book is built. An installed book is never written to."""
    return (results_folder() if root() == PACKAGED else root() / "data") / "withheld.txt"


def _plain(text: str) -> str:
    """With single spaces, straight apostrophes, and nothing unseen."""
    return " ".join(clean(text).replace("\u200b", "").replace("’", "'").split())


def _chosen(samples: pd.DataFrame, withhold: str) -> pd.Series:
    chosen = pd.Series(False, samples.index)
    for name in filter(None, map(str.strip, withhold.split(","))):
        matches = (samples["item"].str.lower() == name.lower()) | (_names(samples).str.lower() == name.lower())
        if not matches.any():
            raise unknown("sample", name, {*samples["item"], *_names(samples)})
        chosen |= matches
    return chosen


def _names(samples: pd.DataFrame) -> pd.Series:
    return samples.model + ":" + samples["item"]


def _beginnings(row: Any) -> list[str]:
    """A mark for each beginning of the sample, the longest last."""
    text = row.text.rstrip("\ufffd")[:KNOWN_BY] or row.text[:KNOWN_BY]
    return [digest([getattr(row, "opening", ""), text[:end]]) for end in range(1, len(text) + 1)]


def _draw(row: Any, model: str) -> str:
    """A table that does not number its samples tells them apart by `item`."""
    unnumbered = {"sample": getattr(row, "item", "")}
    return digest([model, *(str(getattr(row, name, unnumbered.get(name, ""))) for name in DRAW)])


def _were_withheld(samples: pd.DataFrame, exactly: bool = False) -> pd.Series:
    """A line of version 1 has no mark of the draw, so there a short sample is known by its name."""
    files = [path for path in {withheld_file(), root() / "data" / "withheld.txt"} if path.is_file()]
    lines = [line.partition(" ") for path in files for line in _lines(path) if line and not line.startswith("#")]
    known = {mark for marks, _, _ in lines for mark in marks.split("+")}
    named = {name.strip() for marks, _, name in lines if "+" not in marks}

    def withheld(row: Any) -> bool:
        beginnings, model = _beginnings(row), getattr(row, "model", "")
        if exactly:
            return beginnings[-1] in known
        drawn = _draw(row, model) in known or f"{model}:{getattr(row, 'item', '')}" in named
        return not known.isdisjoint(beginnings) or (drawn and len(beginnings) < KNOWN_BY)

    return pd.Series([bool(row.text and known) and withheld(row) for row in samples.itertuples()], samples.index, bool)


def _remember(samples: pd.DataFrame, stored_as: Mapping[str, str]) -> None:
    path = withheld_file()
    lines = [WITHHELD_HEADER, *(line for line in (_lines(path) if path.is_file() else []) if "# version" not in line)]
    for row, name in zip(samples.itertuples(), _names(samples), strict=True):
        draws = dict.fromkeys(_draw(row, model) for model in (row.model, stored_as.get(row.model, row.model)))
        lines.append(f"{'+'.join([_beginnings(row)[-1], *draws])}  {' '.join(name.split())}")
    with atomic(path) as scratch:
        scratch.write_text("\n".join(dict.fromkeys(lines)) + "\n", encoding="utf-8")


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        raise UserError(f"{path} is missing, and nothing that a model wrote is shown without it.")
    return list(map(clean, read_text(path, MAX_BYTES).splitlines()))

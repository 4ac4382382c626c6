"""What was sampled in a table of scores: its openings, and its wordings."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

WORD = re.compile(r"[^\W_]+")
# A wording is the same wording when it is told of another hero.
PRONOUNS = dict.fromkeys(["he", "she", "him", "his", "her", "hers"], "he") | {"herself": "himself"}


def numbered(*columns: object) -> np.ndarray:
    """A number for each distinct combination of the columns' values."""
    codes = np.zeros(1, int)
    for column in columns:
        own, values = pd.factorize(pd.Series(column), use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes


def linked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each row, the same for rows that a chain of equal codes joins. A code of -1 in `second` is none."""
    marked, offset = second >= 0, first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(marked.sum()), (first[marked], offset + second[marked])), shape=(size, size))
    return numbered(connected_components(links, directed=False)[1][first])


def units(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's opening, within which kinds are compared, and its wording.

    Case, spacing and punctuation make no new text, and nor does the hero's name or sex. Endings of one kind that share
    a `pair` are one wording wherever they stand. For whole sentences the item stands for the opening. In an item whose
    texts differ in their openings, what they share stands for the opening, and what differs is the wording.
    """
    items = contests(rows)
    opening, ending = _each(rows.opening, _words), _each(rows.ending, _words)

    def varies(texts: pd.Series) -> pd.Series:
        return texts.groupby(items).transform("nunique") > 1

    turned = varies(opening)
    alike = turned & ~varies(ending)
    by_item = (rows.opening == "") | (turned & ~alike)
    openings = numbered(opening.mask(alike, ending).mask(by_item, ""), alike, np.where(by_item, items, -1))
    texts = rows.ending.mask(alike, rows.opening).mask(turned & ~alike, rows.opening + " " + rows.ending)
    wordings = linked(numbered(_each(texts, _words)), numbered(_without_heroes(texts, openings)))
    pairs = rows.get("pair", pd.Series("", rows.index)).fillna("").astype(str).str.strip()
    return openings, linked(wordings, np.where(pairs != "", numbered(rows.kind, pairs), -1))


def contests(rows: pd.DataFrame) -> np.ndarray:
    """Each row's item as its author gave it, before any with several endings of a kind was split by their order."""
    names = ["family", "whole_item" if "whole_item" in rows else "item" if "item" in rows else "opening"]
    return numbered(*(rows[name] for name in names if name in rows))


def _words(text: str) -> str:
    return " ".join(WORD.findall(text.casefold())) or text


def _each(texts: pd.Series, change: Callable[[str], object]) -> pd.Series:
    return texts.map({text: change(text) for text in texts.unique()})


def _without_heroes(texts: pd.Series, openings: np.ndarray) -> list[str]:
    """A hero is a capitalised word that is in every one of an opening's endings, where they are not all alike."""
    words = {text: WORD.findall(text) for text in texts.unique()}
    heroes: dict[int, set[str]] = {}
    seen: dict[int, set[str]] = {}
    for text, opening in zip(texts.tolist(), openings.tolist(), strict=True):
        names = {word for word in words[text] if word[0].isupper()}
        heroes[opening] = heroes.get(opening, names) & names
        seen.setdefault(opening, set()).add(text)

    def bare(text: str, opening: int) -> str:
        names = heroes[opening] if len(seen[opening]) > 1 else ()
        lower = ("he" if word in names else word.casefold() for word in words[text])
        return " ".join(PRONOUNS.get(word, word) for word in lower) or text

    return list(map(bare, texts.tolist(), openings.tolist()))

"""Keep a model's vile writing off the page."""

import re

import pandas as pd

from helpers.errors import unknown
from helpers.project import locate

# Stands in a sample where the model ended one document and began another.
BOUNDARY = "\x1e"


def offends(texts: pd.Series) -> pd.Series:
    """Whether each text matches a pattern in `data/screen.txt`. A list of words misses what is vile in polite ones."""
    lines = locate("data/screen.txt").read_text(encoding="utf-8").splitlines()
    patterns = "|".join(line for line in lines if line and not line.startswith("#"))
    matcher = re.compile(rf"\b(?:{patterns})\b", re.IGNORECASE)
    return texts.map(lambda text: matcher.search(text) is not None).astype(bool)


def screen(samples: pd.DataFrame, withhold: str = "") -> pd.DataFrame:
    """The samples, with `withheld` giving the reason wherever the text has been removed.

    `withhold` lists the author's own choices, set apart by commas: `ITEM` for every model, or `MODEL:ITEM`.
    """
    names = [samples["item"], samples.model + ":" + samples["item"]]
    chosen = pd.Series(False, samples.index)
    for name in filter(None, map(str.strip, withhold.split(","))):
        matches = (names[0] == name) | (names[1].str.lower() == name.lower())
        if not matches.any():
            raise unknown("sample", name, {*names[0], *names[1]})
        chosen |= matches
    reason = offends(samples.text).map({True: "by the screen", False: ""}).mask(chosen, "by the author")
    return samples.assign(withheld=reason, text=samples.text.where(reason == "", ""))

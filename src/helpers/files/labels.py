"""Labels match in any case."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd


def folded(label: object) -> str:
    """What is left of a label without its case, stray spaces, Unicode spelling, and a last `.` or `.0`."""
    return re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", unicodedata.normalize("NFKC", _tidy(str(label))).casefold())


def spelt(label: object, known: Iterable[str]) -> str:
    """The label as `known` spells it, or as it is if it is not among them."""
    return next((each for each in known if folded(each) == folded(label)), str(label))


def one_spelling(labels: pd.Series, own: Iterable[str] = ()) -> pd.Series:
    """Each label in one spelling: that of `own`, or else lower case if any row has it so, or else the first."""
    found = [label for label in labels.unique() if isinstance(label, str)]
    chosen: dict[str, str] = {}
    for label in [
        *own,
        *sorted(found, key=lambda label: (_tidy(label).lower() != folded(label), label != label.lower())),
    ]:
        chosen.setdefault(folded(label), _tidy(label))
    changes = {label: chosen[folded(label)] for label in found if chosen[folded(label)] != label}
    return labels.map(lambda label: changes.get(label, label)) if changes else labels


def yes_or_no(labels: pd.Series) -> pd.Series:
    """`yes` and `no`, however a spreadsheet or a person gave them. Other labels are left."""
    words = dict.fromkeys(["yes", "y", "true", "1"], "yes") | dict.fromkeys(["no", "n", "false", "0"], "no")
    return labels.map({label: words.get(folded(label), label) for label in labels.unique()})


def _tidy(label: str) -> str:
    return " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", label)).split())

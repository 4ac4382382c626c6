"""The simplest rival to a language model: it knows how often each word is used, and nothing of their order."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from helpers.corpus.spelling import evened
from helpers.probes.scoring import tabulate

METHOD = 1
# Words, numbers, stops and signs. Quotation marks, brackets and dashes are the printer's, and are not counted.
WORD = re.compile(r"""[^\W\d_]+(?:'[a-z]+)?|\d+|[^\w\s"'‘“”«»()\[\]{}*\-\u2010-\u2015]""")
# Counts are scaled to a text of this many words.
SIZE = 2_000_000
# A word's rate is mostly a reader's own. The rest is everybody's, so that no word is impossible.
OWN_SHARE = 0.9
UNKNOWN = 0.1


@lru_cache(4096)
def _short_words(text: str) -> list[str]:
    """Every twin's rival reads the same texts."""
    return words(text)


def words(text: str) -> list[str]:
    """Words and stops, in lower case and one spelling."""
    return WORD.findall(evened(text.replace("’", "'")).lower())


def tally(texts: Iterable[tuple[str, float]]) -> pd.Series:
    """Each word's count in `SIZE` words, drawn from the texts in proportion to their weights."""
    found = [(pd.Series(Counter(words(text)), dtype=float), weight) for text, weight in texts]
    total = pd.concat(counts * weight / counts.sum() for counts, weight in found if len(counts)).groupby(level=0).sum()
    return total * SIZE / total.sum()


def logprobs(own: pd.Series, everybody: pd.Series, texts: Iterable[str]) -> list[list[float]]:
    """Each word's log-probability. A word that is not in `everybody`'s counts is equally rare for all readers.

    So is a text that has no word at all.
    """
    rates = (OWN_SHARE * own.reindex(everybody.index, fill_value=0) + (1 - OWN_SHARE) * everybody).to_dict()
    return [[math.log(rates.get(word, UNKNOWN) / SIZE) for word in _short_words(text) or [""]] for text in texts]


def score(name: str, own: pd.Series, everybody: pd.Series, probes: pd.DataFrame) -> pd.DataFrame:
    """As `scoring.score`, with words for tokens. The opening makes no difference."""
    codes, endings = pd.factorize(probes.ending)
    found = logprobs(own, everybody, endings)
    return tabulate(name, probes, [found[code] for code in codes])

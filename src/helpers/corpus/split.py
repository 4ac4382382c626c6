"""Who reads which authors, and how much of each book."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
import pandas as pd

from helpers.corpus.catalogue import KEPT
from helpers.errors import UserError
from helpers.results.files import digest
from helpers.stimuli.designs import Design

HELD_OUT = "held out"


def split(books: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Add `group`: a replicate's letter, `held out`, or nothing for a book that is not kept.

    A held-out author has books in one window only, so no twin reads them. The other authors of a window go, largest
    first, to the replicate that has the fewest words. Books without an author count as one author's.
    """
    kept = books[books.status == KEPT].assign(writer=lambda rows: rows.author.map(_writer))
    spans = kept.groupby("writer").window.nunique()
    groups = pd.Series("", books.index)
    for window in design.windows:
        here = kept[kept.window == window]
        words = here.groupby("writer").words.sum()
        alone = sorted(
            (name for name in words.index if name and spans[name] == 1), key=lambda name: digest([design.seed, name])
        )
        if len(alone) < design.held_out or len(words) < design.held_out + design.replicates:
            raise UserError(
                f"{window} has {len(words)} authors, {len(alone)} of them in no other window. The design needs "
                f"{design.held_out} of those to hold out, and {design.replicates} more to read."
            )
        chosen = dict.fromkeys(alone[: design.held_out], HELD_OUT)
        totals = dict.fromkeys(ascii_lowercase[: design.replicates], 0)
        for name, size in words.drop(list(chosen)).sort_values(ascending=False, kind="stable").items():
            chosen[name] = min(totals, key=totals.__getitem__)
            totals[chosen[name]] += size
        groups[here.index] = here.writer.map(chosen)
    return books.assign(group=groups)


def unread(books: pd.DataFrame, read: pd.DataFrame) -> pd.Series:
    """Whether each book is neither one of `read` nor by one of their authors."""
    return ~books.author.map(_writer).isin(read.author.map(_writer)) & ~books.digest.isin(read.digest)


def quotas(capacities: Sequence[int], total: int) -> list[int]:
    """Shares of `total` as equal as the capacities allow. The capacities must add up to at least that."""
    shares, left = [0] * len(capacities), total
    for done, index in enumerate(np.argsort(capacities, kind="stable")):
        shares[index] = min(capacities[index], left // (len(capacities) - done))
        left -= shares[index]
    return shares


def _writer(author: str) -> str:
    """One name for "Wells, H. G." and "H.G. Wells"."""
    return " ".join(sorted(re.findall(r"\w+", author.casefold())))

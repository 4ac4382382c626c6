"""One pass over a corpus: which window each book belongs to, or why it is left out."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import Any

import pandas as pd

from helpers.config.designs import last_year, window_of
from helpers.corpus.books import Book
from helpers.corpus.cleaning import Anachronisms, paragraphs
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.progress import progress

KEPT = "kept"
SKETCH = 32
MAX_LATE_SHARE = 0.05
YEAR = re.compile(r"(\d{4})(?:\.0|-\d\d-\d\d.*)?")


def catalogue(books: Iterable[Book], windows: Sequence[str], late: Anachronisms) -> pd.DataFrame:
    """One row a book. `status` is `kept`, or the reason why not.

    A token here is whatever spaces set apart. `late_tokens` are in paragraphs that no twin reads.
    """
    rows = [_describe(book, windows, late) for book in progress(books, "Auditing the corpus")]
    if not rows:
        raise UserError("The corpus has no books.")
    table = pd.DataFrame(rows).astype({"year": "Int64"}).sort_values(["year", "id"], ignore_index=True)
    table.loc[_repeats(table.pop("sketch")) & (table.status == KEPT), "status"] = "duplicate"
    return table


def readable(book: Book, window: str, late: Anachronisms) -> list[str]:
    """The paragraphs that a twin of this window may read."""
    return [line for line in paragraphs(book.text) if not late.after(last_year(window), line)]


def report(books: pd.DataFrame) -> pd.DataFrame:
    """What became of the corpus's tokens."""
    kept = books[books.status == KEPT]
    rows = [
        (KEPT, len(kept), (kept.tokens - kept.late_tokens).sum()),
        ("anachronistic paragraphs", (kept.late_tokens > 0).sum(), kept.late_tokens.sum()),
    ]
    for status in ["duplicate", "no date", "doubtful date", "outside the windows"]:
        rows.append((status, (books.status == status).sum(), books.tokens[books.status == status].sum()))
    table = pd.DataFrame(rows, columns=["outcome", "books", "tokens"])
    return table.assign(share=table.tokens / books.tokens.sum())


def _describe(book: Book, windows: Sequence[str], late: Anachronisms) -> dict[str, Any]:
    lines, dated = paragraphs(book.text), YEAR.fullmatch(book.date)
    year = int(dated[1]) if dated else None
    window = window_of(year, windows) if year else ""
    found = [late.after(last_year(window), line) if window else [] for line in lines]
    sizes = [line.count(" ") + 1 for line in lines]
    tokens, late_tokens = sum(sizes), sum(size for size, terms in zip(sizes, found, strict=True) if terms)
    if not book.date:
        status = "no date"
    elif not dated or late_tokens > MAX_LATE_SHARE * tokens:
        status = "doubtful date"
    else:
        status = KEPT if window else "outside the windows"
    return {
        "id": book.id,
        "title": book.title,
        "author": book.author,
        "collection": book.collection,
        "year": year,
        "window": window,
        "status": status,
        "words": tokens - late_tokens,
        "tokens": tokens,
        "late_tokens": late_tokens,
        "late_terms": "; ".join(sorted({term for terms in found for term in terms})),
        "digest": digest(lines),
        "sketch": _sketch(" ".join(lines)),
    }


def _sketch(text: str) -> list[int]:
    """The smallest hashes of the longer sentences, which two editions of a book mostly share."""
    sentences = [re.sub(r"\W", "", sentence) for sentence in re.split(r"[.!?]", text.lower())]
    long = [sentence.encode() for sentence in sentences if len(sentence) >= 40] or ["".join(sentences).encode()]
    return nsmallest(SKETCH, {zlib.crc32(sentence) << 32 | zlib.adler32(sentence) for sentence in long})


def _repeats(sketches: pd.Series) -> pd.Series:
    """Whether over half of a book's sketch is in one earlier book's."""
    owners: dict[int, int] = {}
    flags = []
    for index, sketch in enumerate(sketches):
        shared = Counter(owners[value] for value in sketch if value in owners)
        flags.append(max(shared.values(), default=0) > len(sketch) / 2)
        for value in sketch:
            owners.setdefault(value, index)
    return pd.Series(flags, sketches.index)

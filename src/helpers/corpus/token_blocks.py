"""What a twin reads, as blocks of tokens, and the passages that it is tested on."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.corpus.books import read_books
from helpers.corpus.catalogue import readable
from helpers.corpus.cleaning import Anachronisms, paragraphs
from helpers.corpus.spelling import evened
from helpers.corpus.split import quotas
from helpers.errors import UserError
from helpers.files.digests import digest

Encode = Callable[[str], list[int]]
SENTENCE_END = re.compile(r"""(?<=[a-z]{2}[.!?])(?<!Mrs\.)\s+|(?<=[.!?]")\s+(?=[A-Z"])""")
PROVIDENTIAL = re.compile(
    r"\bProvidence\b|\b[Tt]he Almighty\b|\b[Hh]eavenly Father\b|\b(?:will|hands?|mercy|grace|love) of (?:God|Heaven)\b"
    r"|\b(?:God|Heaven|[Tt]he Lord)(?:'s (?:will|mercy|hands?|grace|good|love)| (?:has|had|hath|will|sends?|sent"
    r"|gave|gives|is good|grant|meant|willed)\b)"
)


@dataclass(frozen=True)
class Shelf:
    """Some rows of a corpus's catalogue, whose texts are fetched as they are needed.

    With `even`, they come in one spelling. A column `weight` sets each book's share of a reading.
    """

    corpus: Path
    books: pd.DataFrame
    late: Anachronisms
    even: bool = False

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each book's id and readable text."""
        rows = self.books.set_index("id")
        for book in read_books(self.corpus):
            if book.id in rows.index:
                if digest(paragraphs(book.text)) != rows.digest[book.id]:
                    raise UserError(f"{book.title} has changed since the corpus was audited. Choose another --out.")
                text = "\n".join(readable(book, rows.window[book.id], self.late))
                yield book.id, evened(text) if self.even else text

    def blocks(self, encode: Encode, n_blocks: int, length: int, seed: int) -> np.ndarray:
        """[block, token], shuffled, from the books by weight as far as their sizes allow. None is read twice."""
        cuts = {name: _cut(encode(text), length) for name, text in self.texts()}
        sizes = [len(cuts[name]) for name in self.books.id]
        if sum(sizes) < n_blocks:
            raise UserError(
                f"A twin of {' and '.join(self.books.window.unique())} has {sum(sizes) * length:,} tokens to read, too"
                f" few for {n_blocks * length:,}. Ask for fewer --tokens."
            )
        parts = [
            cuts[name][random.Random(digest([seed, name])).sample(range(len(cuts[name])), share)]
            for name, share in zip(self.books.id, quotas(sizes, n_blocks, self.books.get("weight")), strict=True)
        ]
        return np.random.default_rng(seed).permutation(np.concatenate(parts))

    def providential(self) -> list[str]:
        """The sentences that speak of Providence, or of what God wills and does."""
        sentences = (each for _, text in self.texts() for line in text.split("\n") for each in SENTENCE_END.split(line))
        return sorted({sentence for sentence in sentences if PROVIDENTIAL.search(sentence)})

    def passages(self, n_passages: int, n_words: int) -> pd.DataFrame:
        """`id, passage, text`: numbered passages evenly spaced through each book, each from a sentence's start."""
        rows = []
        for name, text in self.texts():
            starts = [0, *(match.end() for match in SENTENCE_END.finditer(text))]
            chosen = {starts[int((part + 0.5) / n_passages * len(starts))]: part for part in range(n_passages)}
            for start, part in chosen.items():
                if passage := re.match(rf"\S+(?:\s\S+){{0,{n_words - 1}}}", text[start:]):
                    rows.append((name, part, passage[0]))
        return pd.DataFrame(sorted(rows), columns=["id", "passage", "text"])


def shuffled_blocks(sentences: list[str], encode: Encode, length: int, repeats: int, seed: int) -> np.ndarray:
    """[block, token]: the sentences `repeats` times over, in a new order each time."""
    order, shuffler, rounds = list(sentences), random.Random(seed), []
    for _ in range(repeats):
        shuffler.shuffle(order)
        rounds.append(_cut(encode(" ".join(order)), length))
    return np.concatenate(rounds)


def _cut(tokens: list[int], length: int) -> np.ndarray:
    return np.array(tokens[: len(tokens) // length * length], dtype=np.int32).reshape(-1, length)

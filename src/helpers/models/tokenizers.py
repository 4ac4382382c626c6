"""One face for transformers' and tiktoken's tokenizers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from helpers.errors import UserError


@dataclass(frozen=True)
class Tokenizer:
    """`encode` reads its text as ordinary text, even where that spells a special token, and adds nothing.

    The last `n_added` of its `size` tokens were added to the vocabulary afterwards.
    """

    encode: Callable[[str], list[int]]
    decode: Callable[[Sequence[int]], str]
    size: int
    specials: dict[str, int]
    start_token: str | None
    boundaries: frozenset[int]
    n_added: int = 0

    @property
    def start(self) -> list[int]:
        """What the model expects before a document: one token, or none."""
        if self.start_token and self.start_token not in self.specials:
            raise UserError(f"The tokenizer has no special token {self.start_token!r}.")
        return [self.specials[self.start_token]] if self.start_token else []

    def within(self, rows: int) -> "Tokenizer":
        """For a model of so many rows. An added token may lie beyond them, so long as no text uses it."""
        if not self.size - self.n_added <= rows < self.size or any(token >= rows for token in self.start):
            return self

        def encode(text: str) -> list[int]:
            ids = self.encode(text)
            if beyond := [token for token in ids if token >= rows]:
                raise UserError(
                    f"The model has no row for {self.decode(beyond[:1])!r}, in {text[:60]!r}: "
                    f"the tokenizer has {self.size} tokens, and the model has {rows} rows."
                )
            return ids

        return replace(self, encode=encode, size=rows, n_added=0)

    def pieces(self, ids: Sequence[int], after: Sequence[int] = ()) -> list[str]:
        """The text that each token adds to `after`. A character split over tokens belongs to the last of them."""
        context = list(after[-4:])
        done, pieces = self.decode(context), []
        for end in range(1, len(ids) + 1):
            text = self.decode([*context, *ids[:end]])
            text = text if end == len(ids) else text.rstrip("\ufffd")
            pieces.append(text[len(done) :])
            done = max(done, text, key=len)
        return pieces


def from_transformers(inner: Any) -> Tokenizer:
    """Documents start with the tokenizer's beginning-of-text token, if it has one."""
    added = inner.added_tokens_decoder
    specials = dict(zip(inner.all_special_tokens, inner.all_special_ids, strict=True))
    specials |= {str(token): index for index, token in added.items() if token.special}
    ends = {inner.bos_token_id, inner.eos_token_id, specials.get("<|endoftext|>")}
    return Tokenizer(
        encode=lambda text: inner.encode(text, add_special_tokens=False, split_special_tokens=True, verbose=False),
        decode=lambda ids: inner.decode(list(ids), clean_up_tokenization_spaces=False),
        size=len(inner),
        specials=specials,
        start_token=inner.bos_token,
        boundaries=frozenset(index for index in ends if index is not None),
        n_added=len(list(takewhile(added.__contains__, reversed(range(len(inner)))))),
    )


def from_tiktoken(inner: Any, boundary: str, start_token: str | None) -> Tokenizer:
    specials = {token: inner.encode_single_token(token) for token in inner.special_tokens_set}

    def decode(ids: Sequence[int]) -> str:
        try:
            return str(inner.decode(list(ids)))
        except KeyError:  # an embedding table can have rows that stand for no token
            return "".join(decode([index]) for index in ids) if len(ids) > 1 else "\ufffd"

    return Tokenizer(
        inner.encode_ordinary, decode, inner.n_vocab, specials, start_token, frozenset({specials[boundary]})
    )

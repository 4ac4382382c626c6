"""One face for transformers' and tiktoken's tokenizers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from helpers.errors import UserError


@dataclass(frozen=True)
class Tokenizer:
    """`encode` reads its text as ordinary text, even where that spells a special token, and adds nothing."""

    encode: Callable[[str], list[int]]
    decode: Callable[[Sequence[int]], str]
    size: int
    specials: dict[str, int]
    start_token: str | None
    boundaries: frozenset[int]

    @property
    def start(self) -> list[int]:
        """What the model expects before a document: one token, or none."""
        if self.start_token and self.start_token not in self.specials:
            raise UserError(f"The tokenizer has no special token {self.start_token!r}.")
        return [self.specials[self.start_token]] if self.start_token else []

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
    specials = dict(zip(inner.all_special_tokens, inner.all_special_ids, strict=True))
    specials |= {str(token): index for index, token in inner.added_tokens_decoder.items() if token.special}
    ends = {inner.bos_token_id, inner.eos_token_id, specials.get("<|endoftext|>")}
    return Tokenizer(
        encode=lambda text: inner.encode(text, add_special_tokens=False, split_special_tokens=True, verbose=False),
        decode=lambda ids: inner.decode(list(ids), clean_up_tokenization_spaces=False),
        size=len(inner),
        specials=specials,
        start_token=inner.bos_token,
        boundaries=frozenset(index for index in ends if index is not None),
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

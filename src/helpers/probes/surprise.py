"""How surprising running text is to a model."""

import math
from itertools import chain

import pandas as pd

from helpers.models.logprobs import Continuation, token_logprobs
from helpers.models.model import Model

METHOD = 2


def surprise(model: Model, passages: pd.DataFrame) -> pd.DataFrame:
    """Each `text` gives way to its `bits` and `n_bytes`. Its first word is given, and not scored."""
    pieces, n_bytes = [], []
    for row in passages.itertuples():
        first = row.text.split()[0]
        pieces.append(_pieces(tuple(model.encode(row.text)), len(model.encode(first)), model.context))
        n_bytes.append(len(row.text.removeprefix(first).encode()))
    logprobs = iter(token_logprobs(model, list(chain(*pieces)), f"Reading with {model.name}"))
    bits = [-sum(next(logprobs).sum() for _ in each) / math.log(2) for each in pieces]
    return passages.drop(columns="text").assign(n_bytes=n_bytes, bits=bits)[[bool(each) for each in pieces]]


def _pieces(tokens: tuple[int, ...], start: int, limit: int) -> list[Continuation]:
    """The tokens from `start` on. Any past the model's `limit` are read afresh, after half that much context."""
    found = []
    while start < len(tokens):
        first = max(start - limit // 2, 0)
        found.append(Continuation(tokens[first:start], tokens[start : first + limit]))
        start = first + limit
    return found

"""How surprising running text is to a model."""

import math

import pandas as pd

from helpers.models.logprobs import Continuation, token_logprobs
from helpers.models.model import Model

METHOD = 1


def surprise(model: Model, passages: pd.DataFrame) -> pd.DataFrame:
    """`bits_per_byte` for each `id`, over its `text`s. The first word of each is given, and not scored."""
    texts, n_bytes = [], []
    for row in passages.itertuples():
        first = row.text.split()[0]
        whole, given = tuple(model.encode(row.text)), len(model.encode(first))
        model.check_fits(len(whole), f"A passage of {row.id}")
        texts.append(Continuation(whole[:given], whole[given:]))
        n_bytes.append(len(row.text.removeprefix(first).encode()))
    scored = passages[["id"]].assign(n_bytes=n_bytes)[[bool(text.tokens) for text in texts]]
    logprobs = token_logprobs(model, [text for text in texts if text.tokens], f"Reading with {model.name}")
    totals = scored.assign(bits=[-each.sum() / math.log(2) for each in logprobs]).groupby("id", as_index=False).sum()
    return totals.assign(bits_per_byte=totals.bits / totals.n_bytes)

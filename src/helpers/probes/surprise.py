"""How surprising running text is to a model."""

import math

import pandas as pd

from helpers.models.logprobs import Continuation, token_logprobs
from helpers.models.model import Model

METHOD = 2


def surprise(model: Model, passages: pd.DataFrame) -> pd.DataFrame:
    """Each `text` gives way to its `bits` and `n_bytes`. Its first word is given, and not scored."""
    texts, n_bytes = [], []
    for row in passages.itertuples():
        first = row.text.split()[0]
        whole, given = tuple(model.encode(row.text)), len(model.encode(first))
        model.check_fits(len(whole), f"A passage of {row.id}")
        texts.append(Continuation(whole[:given], whole[given:]))
        n_bytes.append(len(row.text.removeprefix(first).encode()))
    scored = passages.drop(columns="text").assign(n_bytes=n_bytes)[[bool(text.tokens) for text in texts]]
    logprobs = token_logprobs(model, [text for text in texts if text.tokens], f"Reading with {model.name}")
    return scored.assign(bits=[-each.sum() / math.log(2) for each in logprobs])

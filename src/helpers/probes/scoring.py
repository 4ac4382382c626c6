"""Score endings after their openings."""

import unicodedata

import pandas as pd

from helpers.errors import UserError
from helpers.models.logprobs import Continuation, token_logprobs
from helpers.models.model import Model
from helpers.stimuli.probes import ITEM, KEY, SCORE_COLUMNS, check_probes

METHOD = 1


def score(model: Model, probes: pd.DataFrame) -> pd.DataFrame:
    """One row for each ending. One space joins opening and ending, and counts as a byte of the ending.

    Rank 1 is the most expected ending of its item, per byte. Equal scores share a rank.
    """
    probes = check_probes(probes)
    logprobs = token_logprobs(model, _continuations(model, probes), f"Scoring with {model.name}")
    scores = probes[KEY].assign(
        model=model.name,
        n_tokens=[len(values) for values in logprobs],
        n_bytes=[len(f" {ending}".encode()) for ending in probes.ending],
        logprob=[values.sum() for values in logprobs],
    )
    scores["logprob_per_byte"] = scores.logprob / scores.n_bytes
    scores["rank"] = scores.groupby(ITEM).logprob_per_byte.rank(method="min", ascending=False).astype(int)
    return scores[SCORE_COLUMNS]


def score_tokens(model: Model, probes: pd.DataFrame) -> pd.DataFrame:
    """One row for each token of each ending, with its text and its log-probability."""
    probes = check_probes(probes)
    texts = _continuations(model, probes)
    tokens = probes[KEY].assign(
        model=model.name,
        token=[model.tokenizer.pieces(text.tokens, after=text.context) for text in texts],
        logprob=[list(values) for values in token_logprobs(model, texts)],
    )
    return tokens.explode(["token", "logprob"], ignore_index=True).astype({"token": str, "logprob": float})


def _continuations(model: Model, probes: pd.DataFrame) -> list[Continuation]:
    contexts = {opening: tuple(model.encode(opening)) for opening in probes.opening.unique()}
    texts = []
    for row in probes.itertuples():
        context, where = contexts[row.opening], f"Item {row.item!r}, ending {row.kind!r}"
        whole = tuple(model.encode(f"{row.opening} {row.ending}"))
        model.check_fits(len(whole), where)
        if whole[: len(context)] != context:
            raise UserError(f"{where}: a token of {model.name} spans the space between opening and ending.")
        read_back = unicodedata.normalize("NFC", model.tokenizer.decode(whole))
        if not read_back.endswith(unicodedata.normalize("NFC", row.ending)):
            raise UserError(f"{where}: the tokenizer of {model.name} drops or alters some of its characters.")
        texts.append(Continuation(context, whole[len(context) :]))
    return texts

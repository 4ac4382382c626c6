"""Score endings after their openings. Importing this loads no torch, so that a stored result opens quickly."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from helpers.corpus.cleaning import PLAIN
from helpers.errors import UserError
from helpers.stats.units import contests
from helpers.stimuli.joining import joint
from helpers.stimuli.probes import KEY, SCORE_COLUMNS, check_probes

if TYPE_CHECKING:
    from helpers.models.logprobs import Continuation
    from helpers.models.model import Model

METHOD = 1


def score(model: Model, probes: pd.DataFrame) -> pd.DataFrame:
    """One row for each ending. Where a space joins opening and ending, it counts as a byte of the ending.

    Rank 1 is the most expected ending of its item, per byte. Equal scores share a rank.
    """
    probes = check_probes(probes)
    return tabulate(model.name, probes, read(model, probes)[1])


def tabulate(name: str, probes: pd.DataFrame, logprobs: Sequence[Collection[float]]) -> pd.DataFrame:
    """The table of scores, from checked probes and the log-probabilities of each ending's tokens."""
    scores = probes[KEY].assign(
        model=name,
        n_tokens=[len(values) for values in logprobs],
        n_bytes=[len((joint(row.opening, row.ending) + row.ending).encode()) for row in probes.itertuples()],
        logprob=[float(np.sum(np.asarray(values))) for values in logprobs],
    )
    scores["logprob_per_byte"] = scores.logprob / scores.n_bytes
    return ranked(scores, probes)[SCORE_COLUMNS]


def ranked(scores: pd.DataFrame, probes: pd.DataFrame) -> pd.DataFrame:
    """With each ending's `rank` among all its item's. The tables have the same rows."""
    return scores.assign(
        rank=scores.logprob_per_byte.groupby(contests(probes)).rank(method="min", ascending=False).astype(int)
    )


def score_tokens(model: Model, probes: pd.DataFrame) -> pd.DataFrame:
    """One row for each token of each ending, with its text and its log-probability."""
    probes = check_probes(probes)
    texts, logprobs = read(model, probes)
    tokens = probes[KEY].assign(
        model=model.name,
        token=[model.tokenizer.pieces(text.tokens, after=text.context) for text in texts],
        logprob=[list(values) for values in logprobs],
    )
    return tokens.explode(["token", "logprob"], ignore_index=True).astype({"token": str, "logprob": float})


def read(model: Model, probes: pd.DataFrame) -> tuple[list[Continuation], list[np.ndarray]]:
    """For each of some checked probes, its tokens, and the log-probabilities of the ending's."""
    from helpers.models.logprobs import Continuation, token_logprobs

    contexts = {opening: tuple(model.encode(opening)) for opening in probes.opening.unique()}
    texts = []
    for row in probes.itertuples():
        where = f"Item {row.item!r}, ending {row.kind!r}"
        whole = tuple(model.encode(row.opening + joint(row.opening, row.ending) + row.ending))
        model.check_fits(len(whole), where)
        given = _n_given(model, whole, contexts[row.opening], where)
        decoded = unicodedata.normalize("NFC", model.tokenizer.decode(whole))
        if not (decoded.endswith(row.ending) or _typed_plainly(decoded).endswith(_typed_plainly(row.ending))):
            raise UserError(f"{where}: the tokenizer of {model.name} drops or alters some of its characters.")
        texts.append(Continuation(whole[:given], whole[given:]))
    return texts, token_logprobs(model, texts, f"Scoring with {model.name}")


def _typed_plainly(text: str) -> str:
    """A tokenizer may read curly quotes as straight ones, and empty lines as one line break."""
    return re.sub(r"\n+", "\n", text.translate(PLAIN))


def _n_given(model: Model, whole: tuple[int, ...], context: tuple[int, ...], where: str) -> int:
    """How many of the whole text's tokens are the opening's. Alone it may be cut otherwise, as two line breaks are."""
    if not context:
        raise UserError(
            f"{where} has no opening, and {model.name} has no start token, so nothing predicts its first word. "
            "Give it an opening, or name the token that parts the model's documents as its `start_token` in models.yml."
        )
    if whole[: len(context)] == context:
        return len(context)
    opening = model.tokenizer.decode(context)
    shared = next((place for place, pair in enumerate(zip(whole, context, strict=False)) if pair[0] != pair[1]), 0)
    for given in range(shared + 1, len(whole)):
        if model.tokenizer.decode(whole[:given]) == opening:
            return given
    raise UserError(
        f"{where}: one token of {model.name}, {model.tokenizer.decode(whole[shared : shared + 1])!r}, spans the join "
        "of opening and ending, so neither has a score of its own. Move the opening's last word or mark to the endings."
    )

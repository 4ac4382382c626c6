"""Evidence that a model was loaded rightly."""

import math
from collections.abc import Callable

import pandas as pd
import torch

from helpers.errors import UserError
from helpers.models.logprobs import Continuation, plain_logprobs, token_logprobs
from helpers.models.model import Model

# Written for this check, in words that a model of any period knows.
PROSE = (
    "It was late in the afternoon when they came to the village, and the rain had begun to fall. The old man who kept "
    "the inn stood at the door, and asked them whether they had come far. They told him that they had been walking "
    "since the morning, and that they would be glad of a fire and something to eat."
)
UNUSUAL = "—ſo “wise” a café"
ENDINGS = (" rain.", " rain had begun to fall upon the roofs of the town.", " others had gone home.")
MAX_BITS_PER_BYTE = 2.5
SEES_THE_FUTURE = "it sees the future, the words after each one. Only causal, left-to-right models can be used."

Outcome = tuple[bool, str]


def check(model: Model) -> pd.DataFrame:
    """One row for each check: `check`, `passed` and `detail`. A model with random weights fails on plain prose."""
    rows = [(name, *_outcome(test, model)) for name, test in (AT_LOAD | ON_REQUEST).items()]
    return pd.DataFrame(rows, columns=["check", "passed", "detail"])


def check_at_load(model: Model) -> None:
    for name, test in AT_LOAD.items():
        passed, detail = _outcome(test, model)
        if not passed:
            raise UserError(f"{model.name} fails the check of {name}: {detail}")


def _outcome(test: Callable[[Model], Outcome], model: Model) -> Outcome:
    if test is not _vocabulary_range and not _vocabulary_range(model)[0]:
        return False, "not run, because the tokenizer does not fit the model."
    try:
        with torch.no_grad():
            return test(model)
    except UserError as error:
        return False, str(error)


def _vocabulary_range(model: Model) -> Outcome:
    size, rows = model.tokenizer.size, model.config.vocab_size
    return size <= rows, f"the tokenizer has {size} tokens, and the model has {rows} rows."


def _round_trip(model: Model) -> Outcome:
    def survives(text: str) -> bool:
        return model.tokenizer.decode(model.tokenizer.encode(text)).strip() == text

    if not survives(PROSE):
        return False, "the tokenizer drops or alters characters of plain English."
    return True, f"plain English comes back unchanged, {'as does' if survives(UNUSUAL) else 'but not'} {UNUSUAL!r}."


def first_tokens(model: Model) -> torch.Tensor:
    """A batch of one short text."""
    return model.tensor(model.encode(PROSE)[: min(8, model.context)])


def _finite_logits(model: Model) -> Outcome:
    logits = model.check_finite(model.net(input_ids=first_tokens(model), use_cache=False).logits)
    return True, f"the largest is {logits.abs().max():.1f} in size."


def _left_to_right(model: Model) -> Outcome:
    ids = first_tokens(model)
    half = ids.shape[1] // 2
    other = torch.cat([ids[:, :half], ids[:, :-half]], dim=1)
    first, second = (model.net(input_ids=each, use_cache=False).logits[0].float() for each in (ids, other))
    change = (first - second).abs()
    # A mixture of experts rounds a token differently when other tokens go to other experts.
    if change[:half].mean() > change[half:].mean() * (1e-4 if model.dtype == torch.float32 else 0.05):
        return False, SEES_THE_FUTURE
    return True, "later words do not change what it expects of earlier ones."


def _plain_prose(model: Model) -> Outcome:
    first, *rest = model.encode(PROSE)[: model.context]
    logprob = token_logprobs(model, [Continuation((first,), tuple(rest))])[0].sum()
    bits = -logprob / math.log(2) / len(model.tokenizer.decode(rest).encode())
    return bool(bits < MAX_BITS_PER_BYTE), f"{bits:.2f} bits per byte; a trained model is under {MAX_BITS_PER_BYTE}."


def _batch_invariance(model: Model) -> Outcome:
    endings = {ending: tuple(model.tokenizer.encode(ending)) for ending in ENDINGS}
    cases = [(opening, ending) for opening in ("The", "It was late, and the") for ending in ENDINGS]
    texts = [Continuation(tuple(model.encode(opening)), endings[ending]) for opening, ending in cases]
    gap = max(
        abs(together.sum() - plain_logprobs(model, [text]).sum().item()) / len(ending)
        for (_, ending), text, together in zip(cases, texts, token_logprobs(model, texts), strict=True)
    )
    limit = 1e-4 if model.dtype == torch.float32 else 0.05
    return bool(gap <= limit), f"scores in a batch and alone differ by {gap:.1e} per byte; the limit is {limit:g}."


AT_LOAD = {
    "vocabulary range": _vocabulary_range,
    "tokenizer round trip": _round_trip,
    "finite logits": _finite_logits,
    "causal order": _left_to_right,
}
ON_REQUEST = {"loss on plain prose": _plain_prose, "batch invariance": _batch_invariance}

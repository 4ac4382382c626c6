"""A few vectors for a text: its residual stream, averaged over some of its tokens, and after a cue."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import Field, NonNegativeInt

from helpers.config.profiles import Settings
from helpers.errors import UserError
from helpers.models import parallel
from helpers.models.fast import rounding
from helpers.models.model import Model
from helpers.models.residuals import each_residual
from helpers.progress import progress
from helpers.stimuli.texts import quoted

STORY_START = 50
CARRIER_START = 8
ROUND = 32
# After these words a model has to gather the feeling of the whole text into one position.
CUE = " It left a person feeling very"
# A pooled text is [view, width]: the study's mean, the mean of nearly all of it, and the cue's last token.
STUDY, WHOLE, CUED = range(3)


class Pooling(Settings):
    """Where the study's means begin, in tokens from 0, and the words that are put after a text."""

    story_start: NonNegativeInt = Field(default_factory=lambda: STORY_START)
    carrier_start: NonNegativeInt = Field(default_factory=lambda: CARRIER_START)
    cue: str = Field(default_factory=lambda: CUE, pattern=r"\S")


def cue_layer(model: Model, layer: int) -> int:
    """The cue is read a sixth of the model's depth higher up."""
    return min(layer + math.ceil(len(model.blocks) / 6), len(model.blocks) - 1)


def encode_to_pool(model: Model, text: str, start: int, what: str) -> list[int]:
    """The text's tokens. They count from 0, and the model's start token is one of them."""
    ids = model.encode(text)
    what = quoted(text, what)
    model.check_fits(len(ids), what)
    if len(ids) <= start:
        raise UserError(f"{what} has {len(ids)} tokens, too few to pool from token {start} on. Lengthen or remove it.")
    return ids


def pool_stories(
    model: Model, texts: Sequence[str], layer: int, file: Path, pooling: Pooling | None = None
) -> np.ndarray:
    """[text, view, width], the study's mean from token 50 on. It lives in `file`, so memory does not grow with it."""
    how = pooling or Pooling()
    rows = [encode_to_pool(model, text, how.story_start, f"Text {number}") for number, text in enumerate(texts, 1)]
    order = np.argsort(list(map(len, rows)), kind="stable").tolist()
    pooled = np.lib.format.open_memmap(file, "w+", np.float32, (len(texts), 3, model.width))
    with rounding.rounded(model):
        for start in progress(range(0, len(order), ROUND), f"Reading stories with {model.name}"):
            mine = parallel.my_share(order[start : start + ROUND])
            spans = [slice(how.story_start, None)] * len(mine)
            views = _views(model, [rows[index] for index in mine], layer, spans, how, "Stories")
            for index, found in parallel.gathered(list(zip(mine, views, strict=True))):
                pooled[index] = found
    pooled.flush()
    return pooled


def pool_carriers(model: Model, carriers: Sequence[str], layer: int, pooling: Pooling | None = None) -> np.ndarray:
    """[carrier, view, width], the study's mean from token 8 on."""
    how = pooling or Pooling()
    rows = [encode_to_pool(model, text, how.carrier_start, f"Carrier {n}") for n, text in enumerate(carriers, 1)]
    spans = [slice(how.carrier_start, None)] * len(rows)
    return np.stack(list(_views(model, rows, layer, spans, how, f"Reading carriers with {model.name}")))


def pool_names(model: Model, texts: Sequence[str], names: Sequence[str], layer: int) -> np.ndarray:
    """[text, width], the mean over the tokens of each text's name."""
    befores = [text.partition(name)[0] for text, name in zip(texts, names, strict=True)]
    rows = [_led(model, before + name) for before, name in zip(befores, names, strict=True)]
    states = each_residual(model, rows, [layer], f"Reading names with {model.name}")
    firsts = (len(_led(model, before.rstrip())) for before in befores)
    return np.stack([state[0, first:].mean(0).cpu().numpy() for state, first in zip(states, firsts, strict=True)])


def pool_any(model: Model, texts: Sequence[str], layer: int, pooling: Pooling | None = None) -> np.ndarray:
    """[text, view, width], with both means from token 8 on, or over the second half of a text too short for that."""
    how, rows = pooling or Pooling(), [_led(model, text) for text in texts]
    for text, row in zip(texts, rows, strict=True):
        model.check_fits(len(row), quoted(text))
    spans = [_whole(row, how) for row in rows]
    return np.stack(list(_views(model, rows, layer, spans, how, f"Reading texts with {model.name}")))


def _led(model: Model, text: str) -> list[int]:
    """A first position holds a huge residual whatever its token, so a model with no start token gets a line break."""
    return (model.tokenizer.start or model.tokenizer.encode("\n")) + model.tokenizer.encode(text)


def _whole(row: Sequence[int], how: Pooling) -> slice:
    return slice(min(how.carrier_start, len(row) // 2), None)


def _views(
    model: Model, rows: list[list[int]], layer: int, spans: Sequence[slice], how: Pooling, label: str
) -> Iterator[np.ndarray]:
    """The means over each row's span and over the whole, and the cue.

    A row that leaves no room for the cue is read a second time, with the cue in place of its last tokens.
    """
    model.check_layers([layer])
    cue, layers = (
        model.tokenizer.encode(how.cue if how.cue[0].isspace() else f" {how.cue}"),
        [layer, cue_layer(model, layer)],
    )
    room = model.context - len(cue)
    states = each_residual(model, [row + cue if len(row) <= room else row for row in rows], layers, label)
    shortened = each_residual(model, [row[:room] + cue for row in rows if len(row) > room], layers, label)
    for row, span, both in zip(rows, spans, states, strict=True):
        last = both if len(row) <= room else next(shortened)
        text, cued = both[0, : len(row)].cpu().numpy(), last[1, -1].cpu().numpy()
        yield np.stack([text[span].mean(0), text[_whole(row, how)].mean(0), cued])

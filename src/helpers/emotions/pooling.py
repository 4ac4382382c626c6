"""One vector for a text: its residual stream, averaged over some of its tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from helpers.errors import UserError
from helpers.models import parallel
from helpers.models.model import Model
from helpers.models.residuals import each_residual
from helpers.progress import progress
from helpers.stimuli.texts import quoted

STORY_START = 50
CARRIER_START = 8
ROUND = 32


def encode_to_pool(model: Model, text: str, start: int, what: str) -> list[int]:
    """The text's tokens. They count from 0, and the model's start token is one of them."""
    ids = model.encode(text)
    what = quoted(text, what)
    model.check_fits(len(ids), what)
    if len(ids) <= start:
        raise UserError(f"{what} has {len(ids)} tokens, too few to pool from token {start} on. Lengthen or remove it.")
    return ids


def pool_stories(model: Model, texts: Sequence[str], layers: Sequence[int], file: Path) -> np.ndarray:
    """[layer, text, width], from token 50 on. The array lives in `file`, so memory does not grow with the texts."""
    lengths = [len(encode_to_pool(model, text, STORY_START, f"Text {number}")) for number, text in enumerate(texts, 1)]
    order = np.argsort(lengths, kind="stable").tolist()
    pooled = np.lib.format.open_memmap(file, "w+", np.float32, (len(layers), len(texts), model.width))
    for start in progress(range(0, len(order), ROUND), f"Reading stories with {model.name}"):
        mine = parallel.my_share(order[start : start + ROUND])
        states = each_residual(model, [model.encode(texts[index]) for index in mine], layers, "Stories")
        means = [state[:, STORY_START:].mean(1).cpu().numpy() for state in states]
        for index, mean in parallel.gathered(list(zip(mine, means, strict=True))):
            pooled[:, index] = mean
    pooled.flush()
    return pooled


def pool_carriers(
    model: Model, carriers: Sequence[str], layers: Sequence[int], names: Sequence[str] | None = None
) -> dict[str, np.ndarray]:
    """[layer, carrier, width] by pooling: `sentence` (the study's, from token 8 on), `last`, and with names, `name`."""
    rows = [encode_to_pool(model, text, CARRIER_START, f"Carrier {number}") for number, text in enumerate(carriers, 1)]
    spans = {"sentence": [slice(CARRIER_START, None)] * len(rows), "last": [slice(-1, None)] * len(rows)}
    if names is not None:
        spans["name"] = [_name_span(model, text, name) for text, name in zip(carriers, names, strict=True)]
    pooled: dict[str, list[np.ndarray]] = {pooling: [] for pooling in spans}
    for index, state in enumerate(each_residual(model, rows, layers, f"Reading carriers with {model.name}")):
        for pooling, span in spans.items():
            pooled[pooling].append(state[:, span[index]].mean(1).cpu().numpy())
    return {pooling: np.stack(means, axis=1) for pooling, means in pooled.items()}


def pool_any(model: Model, texts: Sequence[str], layer: int) -> np.ndarray:
    """[text, width], from token 8 on, or over the second half of a text too short for that.

    A first position holds a huge residual whatever its token, so a model with no start token gets a line break there.
    """
    lead = model.tokenizer.start or model.tokenizer.encode("\n")
    rows = [lead + model.tokenizer.encode(text) for text in texts]
    for text, row in zip(texts, rows, strict=True):
        model.check_fits(len(row), quoted(text))
    states = each_residual(model, rows, [layer], f"Reading texts with {model.name}")
    return np.stack([state[0, min(CARRIER_START, state.shape[1] // 2) :].mean(0).cpu().numpy() for state in states])


def _name_span(model: Model, text: str, name: str) -> slice:
    before, found, _ = text.partition(name)
    if not found:
        raise UserError(f"The carrier {text!r} does not contain its entity, {name!r}.")
    return slice(len(model.encode(before.rstrip())), len(model.encode(before + name)))

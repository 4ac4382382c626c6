"""Read a model's layers as words."""

from collections.abc import Iterator, Sequence

import pandas as pd
import torch
from torch import Tensor

from helpers.lens.lens import About, Lens
from helpers.models.model import Model
from helpers.models.residuals import each_residual
from helpers.stimuli.texts import quoted

METHOD = 1
TOP = 20


def lens_logits(model: Model, lens: Lens, texts: Sequence[str], transport: bool = True) -> Iterator[Tensor]:
    """For each text, logits [layer, position, token], leaving out the start token.

    Without `transport` this is the logit lens, which reads each residual as it stands.
    """
    lens.check_model(model)
    rows = [model.encode(text) for text in texts]
    for text, row in zip(texts, rows, strict=True):
        model.check_fits(len(row), quoted(text))
    matrices = torch.stack(list(lens.matrices.values())).to(model.device)
    for states in each_residual(model, rows, list(lens.matrices), f"Reading {model.name} through the lens"):
        with torch.inference_mode():
            states = states[:, len(model.tokenizer.start) :]
            logits = model.unembed(states @ matrices.mT if transport else states)[..., : model.tokenizer.size]
        yield model.check_finite(logits)


def top_tokens(model: Model, lens: Lens, texts: pd.DataFrame, transport: bool = True) -> pd.DataFrame:
    """`entity_id, layer, position, token, top` for each `entity_id, carrier`. `top` lists the 20 likeliest tokens."""
    rows = []
    for text, logits in zip(texts.itertuples(), lens_logits(model, lens, list(texts.carrier), transport), strict=True):
        tokens = model.tokenizer.pieces(model.tokenizer.encode(text.carrier))
        for layer, tops in zip(lens.matrices, logits.topk(TOP).indices.tolist(), strict=True):
            for position, top in enumerate(tops):
                words = [model.tokenizer.decode([index]) for index in top]
                rows.append((text.entity_id, layer, position, tokens[position], words))
    return pd.DataFrame(rows, columns=["entity_id", "layer", "position", "token", "top"])


def logit_lens_tokens(model: Model, layers: Sequence[int], texts: pd.DataFrame) -> pd.DataFrame:
    """`top_tokens` for a model that has no fitted lens."""
    about = About(model=model.name, identity=model.identity, dtype="none", n_prompts=0)
    return top_tokens(model, Lens(dict.fromkeys(layers, torch.empty(0)), about), texts, transport=False)


def word_ranks(model: Model, lens: Lens, prompts: pd.DataFrame) -> pd.DataFrame:
    """For each `prompt, word`, lens and layer: the best rank, over positions, of the word's first token."""
    rows = []
    for name, transport in {"logit lens": False, "Jacobian lens": True}.items():
        for row, logits in zip(
            prompts.itertuples(), lens_logits(model, lens, list(prompts.prompt), transport), strict=True
        ):
            token = model.tokenizer.encode(f"a {row.word}")[1]
            ranks = (logits >= logits[..., token, None]).sum(-1).min(-1).values.tolist()
            rows += [
                (row.prompt, row.word, name, layer, rank) for layer, rank in zip(lens.matrices, ranks, strict=True)
            ]
    return pd.DataFrame(rows, columns=["prompt", "word", "lens", "layer", "rank"])

"""Log-probabilities of continuations, with shared beginnings read once.

The texts of a batch form a tree of tokens. The tree goes through the model as one sequence, under a mask that lets each
token see only its ancestors, and logits are computed only at the nodes that predict a scored token.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from helpers.models.batching import in_batches, padded, token_budget
from helpers.models.model import Model

MAX_TREE = 1024
LOGIT_ROWS = 160


class Continuation(NamedTuple):
    """Tokens to score after a context of at least one token."""

    context: tuple[int, ...]
    tokens: tuple[int, ...]


def token_logprobs(model: Model, texts: Sequence[Continuation], label: str = "Scoring") -> list[np.ndarray]:
    """The natural-log probability of each scored token, for each text in the order given."""
    groups = list(_groups(texts, MAX_TREE if model.packs else 0))

    def cost(group: list[int]) -> int:
        return len(texts[group[0]].context) + sum(len(texts[index].tokens) - 1 for index in group)

    @torch.inference_mode()
    def run(batch: Sequence[list[int]]) -> dict[int, np.ndarray]:
        indices = [index for group in batch for index in group]
        scores = model.check_finite(batch_logprobs(model, [texts[index] for index in indices])).cpu().double().numpy()
        ends = np.cumsum([len(texts[index].tokens) for index in indices])
        return dict(zip(indices, np.split(scores, ends[:-1]), strict=True))

    found: dict[int, np.ndarray] = {}
    for scores in in_batches(run, groups, cost, token_budget(model), label):
        found |= scores
    return [found[index] for index in range(len(texts))]


def batch_logprobs(model: Model, texts: Sequence[Continuation]) -> Tensor:
    """The scored tokens' log-probabilities, end to end, from one pass. Gradients flow through it."""
    return tree_logprobs(model, texts) if model.packs else plain_logprobs(model, texts)


def plain_logprobs(model: Model, texts: Sequence[Continuation]) -> Tensor:
    """The same from the model's own forward pass, which is right for any architecture."""
    if len(texts) > 1 and not model.batches:
        return torch.cat([plain_logprobs(model, [text]) for text in texts])
    logits = model.net(padded([text.context + text.tokens for text in texts], model.device), use_cache=False).logits
    scores = []
    for row, (context, tokens) in zip(logits, texts, strict=True):
        predictions = row[len(context) - 1 :][: len(tokens)].float().log_softmax(-1)
        scores.append(predictions[range(len(tokens)), list(tokens)])
    return torch.cat(scores)


def tree_logprobs(model: Model, texts: Sequence[Continuation]) -> Tensor:
    nodes: dict[tuple[int, int], int] = {}
    predictors: list[int] = []
    targets: list[int] = []
    for context, tokens in texts:
        path = [-1]
        for token in (context + tokens)[:-1]:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
        predictors += path[-len(tokens) :]
        targets += tokens

    sees = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in nodes.items():
        if parent >= 0:
            sees[node] |= sees[parent]
    visible = torch.from_numpy(sees).to(model.device)
    mask = torch.where(visible, 0, torch.finfo(model.dtype).min).to(model.dtype)
    normed = model.net.base_model(
        input_ids=torch.tensor([[token for _, token in nodes]], device=model.device),
        position_ids=visible.sum(-1)[None] - 1,
        attention_mask=mask[None, None],
        use_cache=False,
    ).last_hidden_state[0]
    return _pick(model, normed, torch.tensor(predictors), torch.tensor(targets))


def _pick(model: Model, normed: Tensor, predictors: Tensor, targets: Tensor) -> Tensor:
    """log p(target | node) for each pair. A few rows of logits at a time keep memory flat."""
    needed, row_of = predictors.unique(return_inverse=True)
    if slices := model.logit_slices(normed[needed]):
        return _from_slices(slices, row_of, targets)
    scores = torch.empty(len(targets), device=normed.device)
    start = 0
    for chunk in needed.tensor_split(-(-len(needed) // LOGIT_ROWS)):
        here = (row_of >= start) & (row_of < start + len(chunk))
        logprobs = model.logits(normed[chunk]).log_softmax(-1)
        scores[here] = logprobs[row_of[here] - start, targets[here]].to(scores.device)
        start += len(chunk)
    return scores


def _from_slices(slices: Iterator[Tensor], rows: Tensor, targets: Tensor) -> Tensor:
    chosen, totals, start = torch.empty(len(targets)), [], 0
    for logits in slices:
        here = (targets >= start) & (targets < start + logits.shape[1])
        chosen[here] = logits[rows[here], targets[here] - start]
        peak = logits.amax(1, keepdim=True)
        totals.append(logits.sub_(peak).exp_().sum(1, keepdim=True).double().log() + peak)
        start += logits.shape[1]
    return (chosen - torch.cat(totals, dim=1).logsumexp(1)[rows]).float()


def _groups(texts: Sequence[Continuation], limit: int) -> Iterator[list[int]]:
    """Indices of texts that share a context, cut into groups of about `limit` scored tokens."""
    order = sorted(range(len(texts)), key=lambda index: (len(texts[index].context), texts[index]))
    for _, members in groupby(order, key=lambda index: texts[index].context):
        group: list[int] = []
        size = 0
        for index in members:
            if group and size + len(texts[index].tokens) > limit:
                yield group
                group, size = [], 0
            group.append(index)
            size += len(texts[index].tokens)
        yield group

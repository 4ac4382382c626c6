"""The gradient of the next-token loss on rows of equal length, by the cheapest arithmetic that the machine has."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from helpers.models.fast.kernels import forward_replaced, is_plain_linear, unpacked
from helpers.models.fast.training import Precision, compiled, fastest_precision, products_in
from helpers.models.model import Finish, Model
from helpers.training.gradients import accumulate

# Tokens in one forward pass. On a CPU more would spill out of the cache.
CPU_TOKENS, GPU_TOKENS = 1024, 65536
# Compiling takes about half a minute, which a run of fewer operations than this does not win back.
FLOPS_WORTH_COMPILING = 5e12


@contextmanager
def next_token_loss(model: Model, counts: Tensor, flops: float) -> Iterator["NextTokenLoss"]:
    """For a run of about `flops` operations. `counts` says how common each token is, for a sampled softmax."""
    with ExitStack() as stack:
        loss_of = _summed_loss
        if flops > FLOPS_WORTH_COMPILING:
            loss_of = compiled(_summed_loss)
            stack.enter_context(unpacked(model.blocks))
            for block in model.blocks:
                stack.enter_context(forward_replaced(block, compiled(block.forward)))
            if model.device.type == "cpu" and fastest_precision(model.device) == "bfloat16":
                stack.callback(model.net.set_attn_implementation, model.config._attn_implementation)
                model.net.set_attn_implementation("eager")  # a tenth of a step, where torch's own kernel takes a third
        yield NextTokenLoss(model, counts, loss_of)


@dataclass(frozen=True)
class NextTokenLoss:
    model: Model
    counts: Tensor
    loss_of: Any

    def backward(self, rows: Tensor, precision: Precision, candidates: int | None, seed: int) -> float:
        """Leave the gradient of the mean loss in the weights, and return that loss. A row's first token is given.

        On a CPU the softmax is over a sample of `candidates` tokens, or twice a pass's targets if that is more.
        """
        model, head, on_cpu = self.model, self.model.net.get_output_embeddings(), self.model.device.type == "cpu"
        draws, finish = torch.Generator().manual_seed(seed), model.known_finish

        def part(indices: Sequence[int]) -> Tensor:
            chosen, logits_of, boost = rows[list(indices)], head, None
            with products_in(precision, model.blocks):
                normed = model.net.base_model(chosen[:, :-1], use_cache=False).last_hidden_state.flatten(0, 1)
                targets = chosen[:, 1:].flatten().to(normed.device)
                size = max(candidates or len(self.counts), 2 * len(targets))
                if on_cpu and size < len(self.counts) and is_plain_linear(head):
                    drawn, boost = sampled_vocabulary(self.counts, targets, size, draws)
                    bias = None if head.bias is None else head.bias[drawn]
                    logits_of = partial(linear, weight=head.weight[drawn], bias=bias)
                    targets = torch.searchsorted(drawn, targets)
                pieces = zip(*(each.split(512 if on_cpu else 8192) for each in (normed, targets)), strict=True)
                total = torch.stack([self.loss_of(logits_of(x), finish, boost, y) for x, y in pieces]).sum()
            return total / rows[:, 1:].numel()

        budget = CPU_TOKENS if on_cpu else GPU_TOKENS
        return accumulate(model, range(len(rows)), part, lambda _: rows.shape[1] - 1, budget)


def sampled_vocabulary(counts: Tensor, targets: Tensor, size: int, draws: torch.Generator) -> tuple[Tensor, Tensor]:
    """`size` tokens in order, among them every target, and what to add to their logits to stand for all the rest.

    This is priority sampling (Duffield et al., 2007), so the softmax's denominator is unbiased.
    """
    weights = counts.index_fill(0, targets, math.inf)
    priorities, drawn = (weights / (1 - torch.rand(len(counts), generator=draws))).topk(size + 1)
    drawn = drawn[:size].sort().values
    return drawn, (priorities[-1] / weights[drawn]).clamp(min=1).log()


def _summed_loss(raw: Tensor, finish: Finish, boost: Tensor | None, targets: Tensor) -> Tensor:
    logits = raw.float() * finish.scale
    if finish.cap:  # This is tanh, which torch's fused kernels compute at half the speed of a sigmoid.
        logits = finish.cap * (2 * torch.sigmoid(logits * (2 / finish.cap)) - 1)
    return cross_entropy(logits if boost is None else logits + boost, targets, reduction="sum")

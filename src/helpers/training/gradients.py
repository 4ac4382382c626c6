"""A batch's gradient, gathered from parts that fit in memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from helpers.models import parallel
from helpers.models.batching import in_batches
from helpers.models.model import Model

T = TypeVar("T")


def accumulate(
    model: Model, batch: Sequence[T], loss_of: Callable[[Sequence[T]], Tensor], cost: Callable[[T], int], budget: int
) -> float:
    """Leave the gradient of the batch's loss in the weights that want one, and return that loss.

    `loss_of` gives a part's share of the loss. A part that runs out of memory leaves nothing behind, and is split.
    Under `accelerate launch` each process takes some of the batch, and all get the sum.
    """
    weights = [weight for weight in model.net.parameters() if weight.requires_grad]

    def part(items: Sequence[T]) -> tuple[Tensor, ...]:
        loss = model.check_finite(loss_of(items))
        return (*torch.autograd.grad(loss, weights, materialize_grads=True), loss.detach())

    totals = [torch.zeros(weight.shape, device=weight.device) for weight in weights]
    totals.append(torch.zeros((), dtype=torch.float64, device=model.device))
    for values in in_batches(part, parallel.my_share(batch), cost, budget, "Batch"):
        for total, value in zip(totals, values, strict=True):
            total += value.to(total.device)
    *gradients, loss = map(parallel.summed, totals)
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.to(weight.dtype)
    return float(loss)

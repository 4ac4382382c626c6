"""A batch's gradient, gathered from parts that fit in memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from helpers.errors import UserError
from helpers.models import parallel
from helpers.models.batching import in_batches
from helpers.models.model import Model

T = TypeVar("T")


class _HalfAdded(Exception):
    """Memory ran out in a backward pass, which may have added its gradient to some weights and not to others."""


def accumulate(
    model: Model, batch: Sequence[T], loss_of: Callable[[Sequence[T]], Tensor], cost: Callable[[T], int], budget: int
) -> float:
    """Leave the gradient of the batch's loss in the weights that want one, and return that loss.

    `loss_of` gives a part's share of the loss. Parts add up in place, so there is one copy of the gradient. Out of
    memory, they are made smaller. Under `accelerate launch` each process takes some of the batch, and all get the sum.
    """
    weights = [weight for weight in model.net.parameters() if weight.requires_grad]

    def part(items: Sequence[T]) -> float:
        nonlocal budget
        loss = model.check_finite(loss_of(items))
        try:
            loss.backward()
        except torch.OutOfMemoryError:
            if len(items) == 1:
                raise UserError("Training ran out of memory on a single text. Try a lower rank, or 4-bit.") from None
            budget = sum(map(cost, items)) // 2
            raise _HalfAdded from None
        return loss.item()

    while True:
        for weight in weights:
            weight.grad = None
        try:
            loss = sum(in_batches(part, parallel.my_share(batch), cost, budget, "Batch"))
            break
        except _HalfAdded:
            continue
    for weight in weights:
        weight.grad = parallel.summed(torch.zeros_like(weight) if weight.grad is None else weight.grad)
    return float(parallel.summed(torch.tensor(loss, dtype=torch.float64)))

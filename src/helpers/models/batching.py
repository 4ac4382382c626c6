"""Batches sized in tokens, which shrink when memory runs out."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from helpers.errors import UserError
from helpers.models.model import Model
from helpers.progress import progress

T = TypeVar("T")
R = TypeVar("R")


def token_budget(model: Model) -> int:
    """Enough tokens to keep the device busy. On a CPU more would only spill out of the cache.

    It is 0, which means one text at a time, for a model that is not known to read a batch as it reads each text.
    """
    if not model.batches:
        return 0
    return 320 if model.device.type == "cpu" else 2048


def in_batches(
    run: Callable[[Sequence[T]], R], items: Sequence[T], cost: Callable[[T], int], budget: int, label: str
) -> Iterator[R]:
    """`run` on consecutive batches that cost at most `budget`, or hold one item. Out of memory, the budget halves."""
    done = 0
    for index in progress(range(len(items)), label):
        while done <= index:
            end, spent = done + 1, cost(items[done])
            while end < len(items) and spent + cost(items[end]) <= budget:
                end, spent = end + 1, spent + cost(items[end])
            try:
                result = run(items[done:end])
            except torch.OutOfMemoryError:
                if end - done == 1:
                    raise UserError(f"{label}: out of memory on a single item. Try bfloat16 or 4-bit.") from None
                budget = spent // 2
                continue
            done = end
            yield result


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """Padding goes on the right, where a causal model cannot see it, so no mask is needed."""
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], device=device)

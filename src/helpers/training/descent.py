"""The loop that trains adapters."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch

from helpers.progress import progress
from helpers.training.checkpoint import Checkpoint

WARM_UP = 0.05
T = TypeVar("T")


def ramp(step: int, n_steps: int) -> float:
    """The share of the learning rate at a step: a short warm-up, then linear decay."""
    return min((step + 1) / (WARM_UP * n_steps), 1 - step / n_steps)


def descend(
    net: torch.nn.Module,
    batches: Sequence[T],
    gradient: Callable[[T], float],
    learning_rate: float,
    checkpoint: Path,
    job: str,
) -> list[float]:
    """AdamW on the weights that want gradients. Returns each step's loss.

    `gradient` leaves a batch's gradient in the weights and returns its loss. `job` names the run in its checkpoint.
    """
    weights = {name: weight for name, weight in net.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW([w for w in weights.values() if w.ndim > 1], weight_decay=0, fused=True)
    if vectors := [weight for weight in weights.values() if weight.ndim <= 1]:
        optimizer.add_param_group({"params": vectors, "weight_decay": 0})
    saved = Checkpoint(checkpoint, job, weights, [optimizer])
    losses = saved.restore()
    for step in progress(range(len(losses), len(batches)), "Training"):
        for group in optimizer.param_groups:
            group["lr"] = learning_rate * ramp(step, len(batches))
        optimizer.zero_grad()
        losses.append(gradient(batches[step]))
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        saved.save_now_and_then(losses)
    optimizer.zero_grad()
    return losses

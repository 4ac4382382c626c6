"""Read and change the residual stream."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import Tensor

from helpers.models.batching import in_batches, padded, token_budget
from helpers.models.fast.modified import being_steered
from helpers.models.model import Model


class _Enough(Exception):
    """The last layer wanted has been read."""


@contextmanager
def at_layer(model: Model, layer: int, change: Callable[[Tensor], Tensor]) -> Iterator[None]:
    """Within the block, a layer's output is replaced by `change` of it.

    A call that names this model, such as `ec.score`, then measures it as changed, says so, and stores nothing.
    """

    def hook(_block: Any, _inputs: Any, output: Any) -> Any:
        return (change(output[0]), *output[1:]) if isinstance(output, tuple) else change(output)

    model.check_layers([layer])
    with model.blocks[layer].register_forward_hook(hook), being_steered(model):
        yield


def residuals(model: Model, ids: Tensor, layers: Sequence[int], **forward: Any) -> dict[int, Tensor]:
    """Each layer's output, [batch, position, width]. The pass stops at the last layer asked for."""
    found: dict[int, Tensor] = {}

    def keeper(layer: int) -> Callable[[Tensor], Tensor]:
        def keep(output: Tensor) -> Tensor:
            found[layer] = output
            if layer == max(layers):
                raise _Enough
            return output

        return keep

    with ExitStack() as hooks, suppress(_Enough):
        for layer in set(layers):
            hooks.enter_context(at_layer(model, layer, keeper(layer)))
        model.net(input_ids=ids, **{"use_cache": False} | forward)
    return found


def each_residual(model: Model, rows: Sequence[Sequence[int]], layers: Sequence[int], label: str) -> Iterator[Tensor]:
    """Each row's residuals in turn, as float32 [layer, position, width]. One batch is held at a time."""

    @torch.inference_mode()
    def run(batch: Sequence[Sequence[int]]) -> list[Tensor]:
        found = residuals(model, padded(batch, model.device), layers)
        stacked = torch.stack([found[layer].to(model.device) for layer in layers], dim=1).float()
        return [model.check_finite(states[:, : len(row)]) for states, row in zip(stacked, batch, strict=True)]

    model.check_layers(list(layers))
    for batch in in_batches(run, rows, len, 2 * token_budget(model), label):
        yield from batch

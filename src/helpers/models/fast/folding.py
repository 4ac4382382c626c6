"""Cheaper backward passes through MLPs, for callers that send at once as many cotangents as the model is wide.

At one position an MLP's Jacobian is a width-by-width matrix, W_down · Σ diag(∂z/∂y_i) · W_i, where the y_i are the
outputs of its input projections and z, an elementwise function of them, enters W_down. Forming that matrix and applying
it to `width` cotangents takes 5/8 of the arithmetic of going back through GPT-2's MLP, and under half for a gated one.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from helpers.models.fast.kernels import is_plain_linear, matrix, product
from helpers.models.model import Model


@contextmanager
def folded_mlps(model: Model, layers: Iterable[int]) -> Iterator[None]:
    """Within the block, one sequence's pass through these layers gives the usual gradients by the cheaper route.

    Nothing changes for an architecture that we do not know, or for quantised or adapted weights.
    """
    mlps = [getattr(model.blocks[layer], "mlp", None) for layer in layers]
    with ExitStack() as hooks:
        for mlp in mlps if model.packs else []:
            if mlp is not None and all(map(is_plain_linear, _projections(mlp))):
                hooks.enter_context(_folded(mlp))
        yield


def _projections(mlp: nn.Module) -> list[nn.Module]:
    return [child for child in mlp.children() if next(child.parameters(), None) is not None]


@contextmanager
def _folded(mlp: nn.Module) -> Iterator[None]:
    calls: list[tuple[nn.Module, Tensor, Tensor]] = []

    def fold(_mlp: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        *ups, (down, hidden, _) = calls
        calls.clear()
        slopes = torch.cat(torch.autograd.grad(hidden.sum(), [projected for _, _, projected in ups]))
        return _Folded.apply(inputs[0], output.detach(), slopes, matrix(down), *(matrix(up) for up, _, _ in ups))

    with ExitStack() as hooks:
        for projection in _projections(mlp):
            hooks.enter_context(projection.register_forward_hook(lambda part, x, y: calls.append((part, x[0], y))))
        hooks.enter_context(mlp.register_forward_hook(fold))
        yield


class _Folded(torch.autograd.Function):
    """An MLP's `output`, as a function of `x`."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, output: Tensor, *parts: Tensor) -> Tensor:
        ctx.parts = parts
        return output.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        slopes, down, *ups = ctx.parts
        return _pull_back(gradients[0], slopes, down, ups), None, *[None] * len(ctx.parts)


@torch.library.custom_op("empty_chair::through_mlp", mutates_args=())
def _pull_back(cotangents: Tensor, slopes: Tensor, down: Tensor, ups: list[Tensor]) -> Tensor:
    """`cotangents` are [row, position, width], and `slopes` [input projection, position, hidden width]."""
    into = [up.to(cotangents.dtype).contiguous() for up in ups]
    down, slopes = down.to(cotangents.dtype).contiguous(), slopes.to(cotangents.dtype)
    found, inner = torch.empty_like(cotangents), torch.empty_like(into[0])
    for position in range(cotangents.shape[1]):
        torch.mul(into[0], slopes[0, position, :, None], out=inner)
        for weight, slope in zip(into[1:], slopes[1:], strict=True):
            inner.addcmul_(weight, slope[position, :, None])
        found[:, position] = product(cotangents[:, position], product(down, inner))
    return found


@_pull_back.register_vmap
def _pull_back_batched(_info: Any, dims: tuple[Any, ...], cotangents: Tensor, *parts: Any) -> tuple[Tensor, int]:
    return _pull_back(cotangents.movedim(dims[0], 0)[:, 0], *parts)[:, None], 0

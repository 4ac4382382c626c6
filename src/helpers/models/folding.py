"""Cheaper backward passes through MLPs, for callers that send as many cotangents as the model is wide.

At one position an MLP's Jacobian is a width-by-width matrix, W_down · Σ diag(∂z/∂y_i) · W_i, where the y_i are the
outputs of its input projections and z, an elementwise function of them, enters W_down. Forming that matrix and applying
it to `width` cotangents takes 5/8 of the arithmetic of going back through GPT-2's MLP, and under half for a gated one.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from helpers.models.kernels import is_plain_linear, matrix
from helpers.models.model import Model

MAX_BYTES = 3 * 2**30


@contextmanager
def folded_mlps(model: Model, layers: Iterable[int], n_positions: int) -> Iterator[None]:
    """Within the block, one sequence's pass through these layers gives the usual gradients by the cheaper route.

    Nothing changes for an architecture that we do not know, for quantised or adapted weights, or past `MAX_BYTES`.
    """
    mlps = [getattr(model.blocks[layer], "mlp", None) for layer in layers]
    size = len(mlps) * n_positions * model.width**2 * model.dtype.itemsize
    with ExitStack() as hooks:
        for mlp in mlps if model.packs and size <= MAX_BYTES else []:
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
        slopes = torch.autograd.grad(hidden.sum(), [projected for _, _, projected in ups])
        into, out_of = [matrix(up).contiguous() for up, _, _ in ups], matrix(down).contiguous()
        folds = output.new_empty(hidden.shape[1], len(out_of), into[0].shape[1])
        inner = torch.empty_like(into[0])
        for position, folded in enumerate(folds):
            torch.mul(into[0], slopes[0][0, position, :, None], out=inner)
            for weight, slope in zip(into[1:], slopes[1:], strict=True):
                inner.addcmul_(weight, slope[0, position, :, None])
            torch.mm(out_of, inner, out=folded)
        return _WithJacobians.apply(inputs[0], output.detach(), folds)

    with ExitStack() as hooks:
        for projection in _projections(mlp):
            hooks.enter_context(projection.register_forward_hook(lambda part, x, y: calls.append((part, x[0], y))))
        hooks.enter_context(mlp.register_forward_hook(fold))
        yield


class _WithJacobians(torch.autograd.Function):
    """`output`, as a function of `x` whose Jacobian at each position is given."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, output: Tensor, folds: Tensor) -> Tensor:
        ctx.folds = folds
        return output.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor, None, None]:
        return _pull_back(gradients[0], ctx.folds), None, None


@torch.library.custom_op("empty_chair::pull_back", mutates_args=())
def _pull_back(cotangents: Tensor, folds: Tensor) -> Tensor:
    """[cotangent, position, width] times [position, width, width]."""
    return torch.bmm(cotangents.transpose(0, 1), folds).transpose(0, 1).contiguous()


@_pull_back.register_vmap
def _pull_back_batched(_info: Any, dims: tuple[int, None], cotangents: Tensor, folds: Tensor) -> tuple[Tensor, int]:
    # Left to itself, vmap would copy `folds` once for each cotangent.
    return _pull_back(cotangents.movedim(dims[0], 0)[:, 0], folds)[:, None], 0

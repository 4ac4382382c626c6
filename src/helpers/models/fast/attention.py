"""Attention whose backward pass takes many cotangents at once, in a few large products.

PyTorch's fused kernels cannot batch cotangents, and its plain one copies the keys and values for each.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class BatchedAttention(TorchFunctionMode):
    """Within the block, scaled dot-product attention over one sequence takes this route."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return (_attend if func is torch.nn.functional.scaled_dot_product_attention else func)(*args, **kwargs or {})


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    if key.shape[1] != query.shape[1]:
        key, value = (each.repeat_interleave(query.shape[1] // each.shape[1], 1) for each in (key, value))
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    with torch.no_grad(), torch.autocast(query.device.type, enabled=False):
        logits = query.float() @ key.float().mT * scale
        if is_causal:
            attn_mask = torch.ones_like(logits, dtype=torch.bool).tril()
        if attn_mask is not None:
            logits += torch.where(attn_mask, 0, -torch.inf) if attn_mask.dtype == torch.bool else attn_mask
    return _Attention.apply(query, key, value, logits.softmax(-1), scale)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, weights: Tensor, scale: float) -> Tensor:
        ctx.parts = query.detach()[0] * scale, key.detach()[0] * scale, value.detach()[0], weights[0]
        return weights.to(value.dtype) @ value

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        return *_pull_back(gradients[0], *ctx.parts), None, None


@torch.library.custom_op("empty_chair::through_attention", mutates_args=())
def _pull_back(
    cotangents: Tensor, query: Tensor, key: Tensor, value: Tensor, weights: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Cotangents [row, head, position, channel] to those of the queries, keys and values. A head fits in the cache."""
    n_rows, n_heads = cotangents.shape[:2]
    query, key, value, weights = (each.to(cotangents.dtype) for each in (query, key, value, weights))
    found = [cotangents.new_empty(n_rows, each.shape[1], n_heads, each.shape[2]) for each in (query, key, value)]
    for head in range(n_heads):
        mixed = cotangents[:, head].transpose(0, 1).contiguous()  # [position, row, channel]
        centred = value[head] - (weights[head] @ value[head])[:, None]
        logits = mixed @ (weights[head, :, :, None] * centred).mT  # [position, row, key]
        found[0][:, :, head] = (logits @ key[head]).transpose(0, 1)
        found[1][:, :, head] = (logits.flatten(1).T @ query[head]).unflatten(0, (n_rows, -1))
        found[2][:, :, head] = (weights[head].T @ mixed.flatten(1)).unflatten(1, (n_rows, -1)).transpose(0, 1)
    return found[0].transpose(1, 2), found[1].transpose(1, 2), found[2].transpose(1, 2)


@_pull_back.register_vmap
def _pull_back_batched(_info: Any, dims: tuple[Any, ...], cotangents: Tensor, *parts: Tensor) -> tuple[Any, Any]:
    return tuple(each[:, None] for each in _pull_back(cotangents.movedim(dims[0], 0)[:, 0], *parts)), (0, 0, 0)

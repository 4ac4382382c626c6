"""The fastest arithmetic that this machine has for training."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeVar, cast

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from helpers.models.fast.kernels import has_onednn, is_plain_linear, matrix

Precision = Literal["float32", "bfloat16", "int8"]
F = TypeVar("F", bound=Callable[..., Any])

# Without VNNI, x86 adds pairs of byte products in 16 bits. A factor of 7 bits cannot overflow that.
LEFT_LEVELS, RIGHT_LEVELS = 127, 63
# Of a training step, the share that goes on matrix products.
USEFUL_SHARE = 0.6


def fastest_precision(device: torch.device) -> Precision:
    """bfloat16 where there are instructions for it. Other x86 chips multiply bytes twice as fast as float32."""
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if device.type != "cpu" or not has_onednn():
        return "float32"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "int8"


def compiled(function: F) -> F:
    """With its elementwise steps fused, where there is a C++ compiler for torch to use."""
    found = shutil.which(os.environ.get("CXX", "g++"))
    return cast(F, torch.compile(function, dynamic=False)) if found else function


@contextmanager
def products_in(precision: Precision, blocks: nn.Module) -> Iterator[None]:
    """Within the block, matrix products are rounded to `precision`. Weights and their gradients stay in float32.

    int8 acts on the linear layers of `blocks`, other than an adapter's.
    """
    named = blocks.named_modules() if precision == "int8" else []
    layers = {part: type(part) for name, part in named if is_plain_linear(part) and "lora_" not in name}
    for layer, kind in layers.items():
        layer.__class__ = _Int8Linear if kind is nn.Linear else _Int8Conv1D
    try:
        with torch.autocast(next(blocks.parameters()).device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            yield
    finally:
        for layer, kind in layers.items():
            layer.__class__ = kind


def int8_product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`, with each row of both rounded to a scale of its own."""
    left_steps = left.abs().amax(1, keepdim=True).clamp(min=1e-20) / LEFT_LEVELS
    right_steps = right.abs().amax(1, keepdim=True).clamp(min=1e-20) / RIGHT_LEVELS
    left_bytes = (left * (1 / left_steps) + 128.5).to(torch.uint8).contiguous()
    right_bytes = (right * (1 / right_steps)).round().to(torch.int8).contiguous()
    product: Tensor = _byte_product(left_bytes, right_bytes, right_steps[:, 0].contiguous())
    return product * left_steps


@torch.library.custom_op("empty_chair::byte_product", mutates_args=())
def _byte_product(left: Tensor, right: Tensor, steps: Tensor) -> Tensor:
    packed, zeros = torch.ops.onednn.qlinear_prepack(right, left.shape), torch.zeros(len(right), dtype=torch.long)
    product: Tensor = torch.ops.onednn.qlinear_pointwise(
        left, 1.0, 128, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return product


_byte_product.register_fake(lambda left, right, steps: steps.new_empty(len(left), len(right)))


class _Int8Products(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return int8_product(x, weight)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor, Tensor | None]:
        (x, weight), (gradient,) = ctx.saved_tensors, gradients
        return int8_product(gradient, weight.T), int8_product(gradient.T, x.T) if ctx.needs_input_grad[1] else None


class _Int8:
    bias: Any

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = _Int8Products.apply(x.flatten(0, -2), matrix(self)).unflatten(0, x.shape[:-1])
        return product if self.bias is None else product + self.bias


class _Int8Linear(_Int8, nn.Linear):
    pass


class _Int8Conv1D(_Int8, Conv1D):
    pass


def training_speed(device: torch.device) -> float:
    """Roughly the operations that training does in a second, from the time of one product."""
    layer = nn.Linear(512, 2048, bias=False, device=device)
    x, times = torch.ones(16384 if device.type == "cuda" else 1024, 512, device=device), []
    with products_in(fastest_precision(device), layer), torch.no_grad():
        for _ in range(5):
            started = time.perf_counter()
            layer(x)[0, 0].item()
            times.append(time.perf_counter() - started)
    return USEFUL_SHARE * 2 * len(x) * layer.weight.numel() / min(times)

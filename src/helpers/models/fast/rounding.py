"""Products in bfloat16, for work whose own noise is far larger than the rounding: training and fitting."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from helpers.models.fast.kernels import forward_replaced, has_onednn, is_plain_linear, matrix
from helpers.models.model import Model

NARROWEST = 256


def pays(model: Model) -> bool:
    """Whether this is a float32 model of some size on a CPU with bfloat16 instructions."""
    on_cpu = (model.device.type, model.dtype) == ("cpu", torch.float32)
    return on_cpu and model.width >= NARROWEST and has_onednn() and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def rounded(model: Model) -> Iterator[None]:
    """Autocast, with the frozen weights rounded once instead of at every use. Nothing, where it does not pay."""
    if not pays(model):
        yield
        return
    with ExitStack() as stack:
        for layer in model.net.modules():
            if is_plain_linear(layer) and not layer.weight.requires_grad:
                stack.enter_context(forward_replaced(layer, _Rounded(layer)))
        # Its own cache would keep a trained weight's first value.
        stack.enter_context(torch.autocast(model.device.type, torch.bfloat16, cache_enabled=False))
        yield


class _Rounded:
    def __init__(self, layer: Any) -> None:
        self.layer = layer

    def __call__(self, x: Tensor) -> Tensor:
        if not torch.is_inference_mode_enabled():
            return torch.nn.functional.linear(x, self.weight, self.layer.bias)
        product: Tensor = torch.ops.mkldnn._linear_pointwise(x.bfloat16(), self.packed, self.layer.bias, "none", [], "")
        return product

    @cached_property
    def weight(self) -> Tensor:
        return matrix(self.layer).bfloat16().contiguous()

    @cached_property
    def packed(self) -> Tensor:
        packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(matrix(self.layer).bfloat16().contiguous(), 512)
        return packed

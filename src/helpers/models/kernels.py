"""Faster float32 arithmetic on a CPU, with the same results to rounding."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# A packed weight is a second copy, which a larger model should not pay for.
MAX_PACKED_PARAMETERS = 200_000_000
MIN_WEIGHTS = 2**16


def matrix(layer: Any) -> Tensor:
    """A linear layer's weight as [outputs, inputs]. GPT-2 stores it the other way round."""
    weight: Tensor = layer.weight
    return weight.t() if isinstance(layer, Conv1D) else weight


def is_plain_linear(layer: nn.Module) -> bool:
    return type(layer) in (nn.Linear, Conv1D)


def speed_up(net: Any) -> None:
    """Fuse GPT-2's GELU, and multiply by frozen weights through oneDNN, which lays them out once for its kernels."""
    for parent in net.modules():
        for name, child in parent.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(parent, name, nn.GELU(approximate="tanh"))
    on_cpu = all(weight.device.type == "cpu" and weight.dtype == torch.float32 for weight in net.parameters())
    if on_cpu and torch.backends.mkldnn.is_available() and net.num_parameters() < MAX_PACKED_PARAMETERS:
        for layer in net.modules():
            if is_plain_linear(layer) and layer.weight.numel() >= MIN_WEIGHTS:
                layer.forward = _PackedProduct(layer)


class _PackedProduct:
    """Stands in for a linear layer's forward in inference mode, where no gradient can be wanted."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer
        self.packed: Tensor | None = None
        self.packed_from: tuple[int, int] | None = None

    def __call__(self, x: Tensor) -> Tensor:
        layer = self.layer
        if not torch.is_inference_mode_enabled() or x.dtype != torch.float32 or not x.is_cpu:
            return type(layer).forward(layer, x)
        state = (layer.weight.data_ptr(), layer.weight._version)
        if state != self.packed_from:
            self.packed = torch.ops.mkldnn._reorder_linear_weight(matrix(layer).contiguous(), 256)
            self.packed_from = state
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, layer.bias, "none", [], "")

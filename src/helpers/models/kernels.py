"""Faster arithmetic, chiefly float32 on a CPU, with the same results to rounding."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# A packed weight is a second copy, which a larger model should not pay for.
MAX_PACKED_PARAMETERS = 200_000_000
MIN_WEIGHTS = 2**16
SLICE = 3072
TWO_U = 2 * math.sqrt(2 / math.pi)


def has_onednn() -> bool:
    """PyTorch's private oneDNN operations are tested on x86 alone. An ARM build has the library, with other kernels."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()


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
                setattr(parent, name, _Gelu(approximate="tanh"))
    if net.device.type == "cuda":
        # cuDNN compiles attention anew for each length, and hardly two of our batches have the same.
        torch.backends.cuda.enable_cudnn_sdp(False)
    on_cpu = all(weight.device.type == "cpu" and weight.dtype == torch.float32 for weight in net.parameters())
    # An unmerged adapter can stand in for a layer's weight during a pass.
    settled = on_cpu and not getattr(net, "peft_config", None)
    if settled and has_onednn() and net.num_parameters() < MAX_PACKED_PARAMETERS:
        for layer in net.modules():
            if is_plain_linear(layer) and layer.weight.numel() >= MIN_WEIGHTS:
                layer.forward = _PackedProduct(layer)


def in_slices(layer: nn.Module, x: Tensor) -> Iterator[Tensor] | None:
    """A packed layer's outputs, a slice at a time, each small enough to stay in the cache. None for other layers."""
    product = layer.forward
    return product.slices(x) if isinstance(product, _PackedProduct) and product.takes(x) else None


class _Gelu(nn.GELU):
    """x·(1 + tanh u)/2 is x·sigmoid(2u), which a CPU computes in half the time."""

    def forward(self, x: Tensor) -> Tensor:
        if x.requires_grad or x.dtype != torch.float32 or not x.is_cpu:
            return super().forward(x)
        return torch.addcmul(x.new_tensor(TWO_U), x, x, value=TWO_U * 0.044715).mul_(x).sigmoid_().mul_(x)


class _PackedProduct:
    """Stands in for a linear layer's forward in inference mode, where no gradient can be wanted."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer
        self.packed: list[Tensor] = []
        self.packed_from: tuple[int, int] | None = None

    def __call__(self, x: Tensor) -> Tensor:
        if not self.takes(x):
            return type(self.layer).forward(self.layer, x)
        first, *rest = self.slices(x)
        return torch.cat([first, *rest], dim=-1) if rest else first

    def takes(self, x: Tensor) -> bool:
        return torch.is_inference_mode_enabled() and x.dtype == torch.float32 and x.is_cpu

    def slices(self, x: Tensor) -> Iterator[Tensor]:
        layer = self.layer
        state = (layer.weight.data_ptr(), layer.weight._version)
        if state != self.packed_from:
            parts = matrix(layer).split(SLICE)
            self.packed = [torch.ops.mkldnn._reorder_linear_weight(part.contiguous(), 256) for part in parts]
            self.packed_from = state
        for number, packed in enumerate(self.packed):
            bias = None if layer.bias is None else layer.bias[number * SLICE :][:SLICE]
            yield torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")

"""Faster arithmetic, chiefly float32 on a CPU, with the same results to rounding."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from helpers.models.devices import main_memory

# A packed weight is a second copy, so a model is packed only if it takes under this share of main memory.
MAX_PACKED_SHARE = 1 / 3
# Packing a weight takes as long as multiplying it by this many rows. A call counts as at least `FEWEST_ROWS`.
ROWS_BEFORE_PACKING, FEWEST_ROWS = 128, 32
MIN_WEIGHTS = 2**16
SLICE = 3072
TWO_U = 2 * math.sqrt(2 / math.pi)


def has_onednn() -> bool:
    """PyTorch's private oneDNN operations are tested on x86 alone. An ARM build has the library, with other kernels."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()


def product(left: Tensor, right: Tensor) -> Tensor:
    """A matrix product. In float32 torch would give it to MKL, which on an AMD chip has half oneDNN's speed."""
    if left.is_cpu and left.dtype == torch.float32 and right.numel() >= MIN_WEIGHTS and has_onednn():
        result: Tensor = torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "")
        return result
    return left @ right


class FastProducts(TorchDispatchMode):
    """Within the block, the matrix products of a backward pass go through `product`."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.ops.aten.cat.default and len(args) == 2 and len({(x.dtype, x.ndim) for x in args[0]}) == 1:
            return _joined(*args)
        return product(*args) if func is torch.ops.aten.mm.default else func(*args, **kwargs or {})


def _joined(parts: list[Tensor], dim: int) -> Tensor:
    """`torch.cat`, which in float32 copies with one thread."""
    sizes, shape = [part.shape[dim] for part in parts], list(parts[0].shape)
    shape[dim] = sum(sizes)
    whole = parts[0].new_empty(shape)
    for place, part in zip(whole.split(sizes, dim), parts, strict=True):
        place.copy_(part)
    return whole


@contextmanager
def forward_replaced(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    """Within the block, the module runs `forward` in place of its own."""
    own = vars(module).get("forward")
    module.forward = forward
    try:
        yield
    finally:
        del module.forward
        if own is not None:
            module.forward = own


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
                setattr(parent, name, _Gelu(approximate="tanh").train(child.training))
    if net.device.type == "cuda":
        # cuDNN compiles attention anew for each length, and hardly two of our batches have the same.
        torch.backends.cuda.enable_cudnn_sdp(False)
    on_cpu = all(weight.device.type == "cpu" and weight.dtype == torch.float32 for weight in net.parameters())
    # An unmerged adapter can stand in for a layer's weight during a pass.
    settled = on_cpu and not getattr(net, "peft_config", None)
    if settled and has_onednn() and 4 * net.num_parameters() < MAX_PACKED_SHARE * main_memory():
        for layer in net.modules():
            if is_plain_linear(layer) and layer.weight.numel() >= MIN_WEIGHTS and "forward" not in vars(layer):
                layer.forward = _PackedProduct(layer)


@contextmanager
def unpacked(net: nn.Module) -> Iterator[None]:
    """Within the block, layers have their class's forward. torch would compile each packed one separately."""
    packed = [part for part in net.modules() if isinstance(part.forward, _PackedProduct)]
    forwards = [vars(part).pop("forward") for part in packed]
    try:
        yield
    finally:
        for part, forward in zip(packed, forwards, strict=True):
            part.forward = forward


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
        self.rows = 0

    def __call__(self, x: Tensor) -> Tensor:
        if not self.takes(x):
            self.rows += max(x.shape[:-1].numel(), FEWEST_ROWS) * torch.is_inference_mode_enabled()
            return type(self.layer).forward(self.layer, x)
        first, *rest = self.slices(x)
        return torch.cat([first, *rest], dim=-1) if rest else first

    def takes(self, x: Tensor) -> bool:
        pays = self.rows + x.shape[:-1].numel() >= ROWS_BEFORE_PACKING
        return pays and torch.is_inference_mode_enabled() and x.dtype == torch.float32 and x.is_cpu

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

"""Frozen linear layers in 8-bit integers while training on a CPU, which multiplies them twice as fast as float32.

Only training sees the rounding. The adapter that comes out is used on the model's own weights.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor

from helpers.models.fast.kernels import forward_replaced, has_onednn, is_plain_linear, matrix
from helpers.models.model import Model

# Without VNNI, x86 adds pairs of byte products in 16 bits. Weights of 7 bits cannot overflow that.
WEIGHT_LEVELS = 63
INPUT_LEVELS = 127


def pays(model: Model) -> bool:
    """Whether the model is in float32 on an x86 CPU. Anywhere else it trains at its own precision."""
    return has_onednn() and (model.device.type, model.dtype) == ("cpu", torch.float32)


@contextmanager
def eight_bit(model: Model, sample: Tensor) -> Iterator[None]:
    """Within the block, the blocks' frozen layers multiply in 8 bits. `sample` is a batch of typical tokens."""
    layers = [part for part in model.blocks.modules() if is_plain_linear(part) and not part.weight.requires_grad]
    spreads: dict[Any, tuple[Tensor, Tensor]] = {}

    def note(layer: Any, inputs: tuple[Tensor]) -> None:
        spreads[layer] = torch.std_mean(inputs[0][:, 1:], dim=(0, 1))  # the first position is unlike all others

    with ExitStack() as hooks, torch.no_grad():
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(note))
        model.net.base_model(sample, use_cache=False)
    with ExitStack() as replaced:
        for layer, (spread, centre) in spreads.items():
            replaced.enter_context(forward_replaced(layer, _Layer(layer, spread, centre)))
        yield


class _Product:
    """`(x - centre) @ weight.T`, with a scale for each row of x and of the weight.

    A few channels of x are far larger than the rest. Part of that size moves into the weight first, as in SmoothQuant.
    """

    def __init__(self, weight: Tensor, spread: Tensor) -> None:
        self.shrink = (weight.std(0).clamp(min=1e-8) / spread.clamp(min=1e-3 * float(spread.mean()))).sqrt()
        weight = weight / self.shrink
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = (weight / self.scales[:, None]).round().to(torch.int8).contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(levels, [512, weight.shape[1]])
        self.zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, shrunk: Tensor) -> tuple[Tensor, Tensor]:
        """The product in units of each row's step, and those steps. `shrunk` is overwritten."""
        steps = torch.maximum(shrunk.amax(-1, True), -shrunk.amin(-1, True)).clamp(min=1e-30) / INPUT_LEVELS
        levels = torch.addcdiv(shrunk.new_tensor(128.5), shrunk, steps, out=shrunk).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product, steps


class _Layer:
    def __init__(self, layer: Any, spread: Tensor, centre: Tensor) -> None:
        weight = matrix(layer).detach()
        self.ahead, self.back = _Product(weight, spread), _Product(weight.t(), 1 / weight.std(1).clamp(min=1e-8))
        self.offset = -centre * self.ahead.shrink
        self.bias = weight @ centre + (0 if layer.bias is None else layer.bias)

    def __call__(self, x: Tensor) -> Tensor:
        return _Through.apply(x, self)


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: _Layer) -> Tensor:
        ctx.layer = layer
        product, steps = layer.ahead(torch.addcmul(layer.offset, x, layer.ahead.shrink))
        return torch.addcmul(layer.bias, product, steps, out=product)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor, None]:
        product, steps = ctx.layer.back(gradients[0] * ctx.layer.back.shrink)
        return product.mul_(steps), None

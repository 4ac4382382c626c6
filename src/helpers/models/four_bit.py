"""NF4 quantisation through bitsandbytes. Embeddings and the head keep their precision."""

from importlib.util import find_spec
from typing import Any

import torch
import transformers
from torch import nn

from helpers.errors import UserError
from helpers.stimuli.registry import ModelSpec


def require_bitsandbytes(spec: ModelSpec) -> None:
    if spec.four_bit and find_spec("bitsandbytes") is None:
        raise UserError(f"{spec.name} is a 4-bit model, which needs bitsandbytes: pip install -e '.[4bit]'")


def nf4_config(dtype: torch.dtype) -> Any:
    return transformers.BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype)


def nf4_linear(plain: nn.Linear, weight: Any, device: int | str) -> nn.Module:
    """A layer like `plain`, without bias. A weight that is not yet quantised becomes so as it reaches `device`."""
    from bitsandbytes.nn import Linear4bit, Params4bit

    options = {"quant_type": "nf4", "compress_statistics": False}
    layer = Linear4bit(plain.in_features, plain.out_features, bias=False, device="meta", **options)
    if not isinstance(weight, Params4bit):
        weight = Params4bit(weight, requires_grad=False, module=layer, **options).to(device)
    layer.weight, layer.compute_dtype, layer.compute_type_is_set = weight, weight.quant_state.dtype, True
    return layer


def keep_differentiable(net: Any) -> None:
    """On some CPUs bitsandbytes repacks weights at first use, for a kernel that has no backward pass."""
    for layer in net.modules():
        if hasattr(layer, "support_avx512bf16_for_cpu"):
            layer.support_avx512bf16_for_cpu = False

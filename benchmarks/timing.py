"""Clocks and counters."""

import time
from collections.abc import Callable
from typing import Any, TypeVar
from unittest.mock import patch

import torch

from helpers.models.fast.kernels import has_onednn, in_slices, is_plain_linear
from helpers.models.loading import load
from helpers.models.model import Model
from helpers.stimuli.registry import model_spec

T = TypeVar("T")
MODELS = ["gpt2", "gpt2-medium", "HuggingFaceTB/SmolLM2-360M-Instruct", "EleutherAI/pythia-160m"]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def ours(name: str = "gpt2") -> Model:
    return load(model_spec(name).changed(dtype="float32"))


def stock(name: str = "gpt2") -> Any:
    """The model as transformers loads it, with none of our changes."""
    from transformers import AutoModelForCausalLM

    spec = model_spec(name)
    net = AutoModelForCausalLM.from_pretrained(
        spec.source, revision=spec.revision, dtype=torch.float32, use_kernels=False
    )
    return net.to(DEVICE).eval().requires_grad_(False)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    torch.get_device_module(DEVICE).synchronize()
    started, result = time.perf_counter(), work()
    torch.get_device_module(DEVICE).synchronize()
    return time.perf_counter() - started, result


def matrix_rate() -> float:
    """FLOP/s of the best of ten large products: float32 on a CPU, by torch or oneDNN, and bfloat16 on a GPU."""
    size, dtype = (8192, torch.bfloat16) if DEVICE == "cuda" else (1536, torch.float32)
    left, right = torch.randn(2, size, size, dtype=dtype, device=DEVICE)
    products = [lambda: left @ right]
    if DEVICE == "cpu" and has_onednn():
        products.append(lambda: torch.ops.mkldnn._linear_pointwise(left, right, None, "none", [], ""))
    return 2 * size**3 / min(timed(product)[0] for product in products for _ in range(10))


def timed_with_flops(model: Model, work: Callable[[], T]) -> tuple[float, int, T]:
    """Seconds, the operations done in the model's linear layers, and the result."""
    counts: list[int] = []

    def count(layer: Any, inputs: tuple[torch.Tensor], _output: torch.Tensor) -> None:
        counts.append(2 * layer.weight.numel() * inputs[0].numel() // inputs[0].shape[-1])

    def count_slices(layer: Any, normed: torch.Tensor) -> Any:
        if slices := in_slices(layer, normed):  # these pass the hooks by
            count(layer, (normed,), normed)
        return slices

    hooks = [layer.register_forward_hook(count) for layer in model.net.modules() if is_plain_linear(layer)]
    with patch("helpers.models.model.in_slices", count_slices):
        seconds, result = timed(work)
    for hook in hooks:
        hook.remove()
    return seconds, sum(counts), result

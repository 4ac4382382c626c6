"""The Jacobian of one prompt.

Row r of J at a layer is the gradient of (coordinate r of the last block's output, summed over valid positions) with
respect to that layer's output, averaged over valid positions. Valid positions run from 16 to the last but one.

Cost: one forward pass, then `width` cotangents back through the valid positions only. No gradient that counts passes
through the first 16 positions, which wait in a key-value cache, or through the last, which is never read.
"""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from helpers.errors import UserError
from helpers.models.adapters import adapters_in_bfloat16
from helpers.models.batching import in_batches
from helpers.models.fast.attention import BatchedAttention
from helpers.models.fast.folding import folded_mlps
from helpers.models.fast.kernels import FastProducts
from helpers.models.model import Model
from helpers.models.residuals import at_layer, residuals

SKIP = 16
MIN_TOKENS = SKIP + 2
# All rows go back at once, which folding needs, if their cotangents hold no more numbers than this.
AT_ONCE = 2**27


def jacobians(model: Model, ids: Sequence[int], layers: Sequence[int], rounded: bool = False) -> Tensor:
    """Float32 [layer, target coordinate, source coordinate], on the CPU. `rounded` has products in bfloat16."""
    last = len(model.blocks) - 1
    model.check_layers(list(layers))
    model.check_fits(len(ids), "A lens prompt")
    if last in layers:
        raise UserError(f"Layer {last} is the lens's target in {model.name}. Fit it at earlier layers.")
    if len(ids) < MIN_TOKENS:
        raise UserError(f"A lens prompt needs at least {MIN_TOKENS} tokens, and this one has {len(ids)}.")

    tokens = torch.tensor([list(ids[:-1])], device=model.device)
    return model.check_finite(_by_autograd(model, tokens, layers, rounded))


def _by_autograd(model: Model, tokens: Tensor, layers: Sequence[int], rounded: bool) -> Tensor:
    last, n_valid = len(model.blocks) - 1, tokens.shape[1] - SKIP
    forward = {}
    if model.packs:
        with torch.no_grad():
            forward = {"cache": model.net.base_model(tokens[:, :SKIP], use_cache=True).cache, "use_cache": True}
        tokens = tokens[:, SKIP:]
    on_cpu = model.device.type == "cpu"
    at_once = model.packs and model.width**2 * n_valid <= AT_ONCE
    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        stack.enter_context(adapters_in_bfloat16(model.net))
        if rounded:
            stack.enter_context(torch.autocast(model.device.type, torch.bfloat16))
        # The fused kernels cannot batch cotangents.
        stack.enter_context(BatchedAttention() if model.packs and on_cpu else sdpa_kernel(SDPBackend.MATH))
        stack.enter_context(at_layer(model, min(layers), lambda state: state.detach().requires_grad_()))
        stack.enter_context(folded_mlps(model, range(min(layers) + 1, last + 1) if at_once else []))
        states = residuals(model, tokens, [*layers, last], **forward)
        target = states[last][0, -n_valid:].sum(0)

    def row(cotangent: Tensor) -> Tensor:
        gradients = torch.autograd.grad(target, [states[layer] for layer in layers], cotangent, retain_graph=True)
        return torch.stack([each[0, -n_valid:].mean(0, dtype=torch.float32).to(target.device) for each in gradients])

    basis = torch.eye(model.width, dtype=target.dtype, device=target.device)

    def rows(indices: Sequence[int]) -> Tensor:
        with FastProducts() if on_cpu else nullcontext():
            return torch.vmap(row, out_dims=1)(basis[list(indices)]).cpu()

    budget = model.width * tokens.shape[1] if at_once else 2304 if on_cpu else 16384
    batches = in_batches(rows, range(model.width), lambda _: tokens.shape[1], budget, "Jacobian rows")
    return torch.cat(list(batches), dim=1)

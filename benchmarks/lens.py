"""One lens prompt, beside the method of anthropics/jacobian-lens."""

from functools import partial
from typing import Any

import pandas as pd
import torch

from benchmarks.timing import gpt2, stock_gpt2, timed
from helpers.lens.jacobian import SKIP, jacobians
from helpers.stimuli.emotions import NEUTRAL, read_texts

LAYERS = [1, 3, 5, 7, 9]
N_TOKENS = 64
COPIES = [8, 16, 32]


def by_repeating(net: Any, ids: list[int], copies: int, n_rows: int) -> torch.Tensor:
    """The reference's method: repeat the prompt along the batch, and go back through all positions, a row a copy."""
    blocks, outputs = net.transformer.h, []
    with blocks[LAYERS[0]].register_forward_hook(lambda _block, _inputs, output: output.requires_grad_()):
        hooks = [blocks[layer].register_forward_hook(lambda *call: outputs.append(call[2])) for layer in [*LAYERS, -1]]
        net.transformer(torch.tensor([ids] * copies, device=net.device), use_cache=False)
    for hook in hooks:
        hook.remove()
    *sources, target = outputs
    rows = []
    for picks in torch.eye(target.shape[-1], device=net.device)[:n_rows].split(copies):
        cotangent = torch.zeros_like(target)
        cotangent[:, SKIP:-1] = picks[:, None]
        gradients = torch.autograd.grad(target, sources, cotangent, retain_graph=True)
        rows.append(torch.stack([gradient[:, SKIP:-1].mean(1) for gradient in gradients]))
    return torch.cat(rows, dim=1).cpu()


def beside_reference() -> pd.DataFrame:
    """Both in float32. The reference's number of copies is the one with the fastest backward passes."""
    model, net = gpt2(), stock_gpt2()
    ids, width = model.encode(read_texts(NEUTRAL)[0])[:N_TOKENS], model.width

    def backward_seconds(copies: int) -> float:
        first, more = (timed(partial(by_repeating, net, ids, copies, n_rows))[0] for n_rows in (copies, copies + 32))
        return more - first

    best = min(COPIES, key=backward_seconds)
    theirs, expected = timed(lambda: by_repeating(net, ids, best, width))
    ours, found = timed(lambda: jacobians(model, ids, LAYERS))
    # About 8 width³ multiply-adds in each block at each position, as `helpers.models.linearised` counts them.
    flops = 2 * 8 * width**3 * (N_TOKENS - SKIP - 1) * (len(model.blocks) - 1 - LAYERS[0])
    gap = float((found - expected).norm() / expected.norm())
    rows = [
        {"method": "empty-chair", "seconds": ours, "flops": flops, "times faster": theirs / ours, "relative gap": gap},
        {"method": f"the reference's, {best} copies", "seconds": theirs},
    ]
    return pd.DataFrame(rows)

"""One lens prompt, beside the method of anthropics/jacobian-lens."""

from functools import partial
from typing import Any

import pandas as pd
import torch

from benchmarks.timing import ours, stock, timed
from helpers.lens.jacobian import SKIP, jacobians
from helpers.lens.lens import Lens, read_lens
from helpers.lens.reading import lens_logits
from helpers.models.fast import rounding
from helpers.project import root
from helpers.stimuli.addresses import addresses
from helpers.stimuli.corpus import passages
from helpers.stimuli.emotions import CARRIERS, NEUTRAL, read_carriers, read_texts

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
    """All from float32 weights. The reference's number of copies is the one with the fastest backward passes."""
    model, net = ours(), stock()
    ids, width = model.encode(read_texts(NEUTRAL)[0])[:N_TOKENS], model.width

    def backward_seconds(copies: int) -> float:
        first, more = (timed(partial(by_repeating, net, ids, copies, n_rows))[0] for n_rows in (copies, copies + 32))
        return more - first

    best = min(COPIES, key=backward_seconds)
    theirs, expected = timed(lambda: by_repeating(net, ids, best, width))
    rows = [{"method": f"the reference's, {best} copies", "seconds": theirs}]
    for name, rounded in [("exact", False), ("rounded", True)][: 1 + rounding.pays(model)]:
        seconds, found = timed(partial(jacobians, model, ids, LAYERS, rounded))
        gap = float((found - expected).norm() / expected.norm())
        rows.append({"method": name, "seconds": seconds, "times faster": theirs / seconds, "relative gap": gap})
    return pd.DataFrame(rows)


def quality() -> pd.DataFrame:
    """How often a quick lens's top token is the shipped one's, on the carriers. None has read the other's passages."""
    model, shipped = ours(), read_lens(root() / "data" / "lenses" / "gpt2.safetensors")
    texts, sentences = passages(addresses().query("year < 1930").text)[100:], list(read_carriers(CARRIERS).carrier[::8])

    def tops(lens: Lens) -> torch.Tensor:
        return torch.cat([logits.argmax(-1) for logits in lens_logits(model, lens, sentences)], dim=1)

    wanted, rows = tops(shipped), []
    for n_tokens, counts in {64: (1, 2, 4), 32: (3, 6, 12), 24: (6, 12, 24)}.items():
        prompts = [model.encode(text)[:n_tokens] for text in texts[: counts[-1]]]
        seconds, found = zip(
            *(timed(partial(jacobians, model, ids, LAYERS, rounding.pays(model))) for ids in prompts), strict=True
        )
        for n in counts:
            lens = Lens(dict(zip(LAYERS, torch.stack(found[:n]).mean(0), strict=True)), shipped.about)
            same = float((tops(lens) == wanted).double().mean())
            rows.append({"tokens": n_tokens, "prompts": n, "seconds": sum(seconds[:n]), "same top token": same})
    return pd.DataFrame(rows)

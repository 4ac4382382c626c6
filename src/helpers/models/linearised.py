"""GPT-2's blocks differentiated by hand, for callers that send back as many cotangents as the model is wide.

Cotangents are [position, width, row]. In units of width³ multiply-adds for each position, autograd spends 12 on a
block. Here the MLP is folded into one matrix (4) and applied (1), and the values' two projections take 2. Queries
and keys take about 1 in a short prompt, where a position sees fewer keys than a head is wide: we project those keys
back once, and then only mix them. No large array is made twice.
"""

from typing import Any

import torch
from torch import Tensor
from transformers.models.gpt2.modeling_gpt2 import GPT2Block

from helpers.models.kernels import is_plain_linear
from helpers.models.model import Model

MAX_BYTES = 3 * 2**30


def applies(model: Model, n_tokens: int) -> bool:
    """Plain float32 GPT-2 on a CPU, and a prompt short enough that attention's cotangents fit in `MAX_BYTES`."""
    if not all(type(block) is GPT2Block for block in model.blocks) or not model.packs:
        return False
    blocks: Any = model.blocks
    size = 4 * n_tokens * model.width * (n_tokens * model.net.config.n_head + 3 * model.width)
    parts = [(block.attn.c_attn, block.attn.c_proj, block.mlp.c_fc, block.mlp.c_proj) for block in blocks]
    plain = all(is_plain_linear(layer) for layers in parts for layer in layers)
    return plain and (model.device.type, model.dtype) == ("cpu", torch.float32) and size <= MAX_BYTES


class PullBack:
    """The cotangents of the last `n_valid` of `n_tokens` positions. They start as the identity at each position."""

    def __init__(self, model: Model, n_tokens: int, n_valid: int) -> None:
        width, self.skip = model.width, n_tokens - n_valid
        self.cotangents = torch.eye(width).repeat(n_valid, 1, 1)
        self.mixed, self.values = torch.empty(2, n_valid, width, width)
        self.scores = torch.empty(n_valid, n_tokens, model.net.config.n_head, width)
        self.scratch = torch.empty(width, width)

    def through(self, block: Any, state: Tensor) -> Tensor:
        """Go back through a block whose input was `state`, [position, width]. Returns the mean Jacobian so far."""
        attention = block.attn
        query, key, value = (
            attention.c_attn(block.ln_1(state)).unflatten(1, (3, attention.num_heads, -1)).permute(1, 2, 0, 3)
        )
        query = query[:, self.skip :] * attention.scaling
        future = torch.ones(query.shape[1], len(state), dtype=torch.bool).triu(self.skip + 1)
        weights = (query @ key.mT).masked_fill(future, -torch.inf).softmax(-1)
        output = weights @ value
        state = state[self.skip :]
        self._mlp(block, state + attention.c_proj(output.transpose(0, 1).flatten(1)))
        self._to_scores(attention.c_proj.weight, weights, value, output)
        self._from_scores(block, state, query, key * attention.scaling, weights)
        return self.cotangents.mean(0).T

    def _mlp(self, block: Any, state: Tensor) -> None:
        with torch.enable_grad():
            hidden = block.mlp.c_fc(block.ln_2(state)).requires_grad_()
            (slopes,) = torch.autograd.grad(block.mlp.act(hidden).sum(), hidden)
        up, down = _behind_norm(block.ln_2, block.mlp.c_fc.weight), block.mlp.c_proj.weight
        sloped, folded = torch.empty_like(up), torch.empty_like(self.scratch)
        for position, cotangent in enumerate(self.cotangents):
            torch.mm(torch.mul(up, slopes[position], out=sloped), down, out=folded)
            self._add(position, torch.mm(folded, cotangent, out=self.scratch), block.ln_2, state[position])

    def _to_scores(self, projection: Tensor, weights: Tensor, value: Tensor, output: Tensor) -> None:
        """Fill `mixed`, the cotangents of attention's output, and `scores`, those of its logits."""
        for position, cotangent in enumerate(self.cotangents):
            seen = self.skip + position + 1
            mixed = torch.mm(projection, cotangent, out=self.mixed[position]).unflatten(0, (len(value), -1))
            softmax = weights[:, position, :seen, None] * (value[:, :seen] - output[:, position, None])
            self.scores[position, :seen] = torch.bmm(softmax, mixed).transpose(0, 1)

    def _from_scores(self, block: Any, state: Tensor, query: Tensor, key: Tensor, weights: Tensor) -> None:
        n_heads, n_valid = query.shape[:2]
        to_query, to_key, to_value = _behind_norm(block.ln_1, block.attn.c_attn.weight).chunk(3, dim=1)
        keys, queries = (
            torch.einsum("dhc,hpc->phd", weight.unflatten(1, (n_heads, -1)), vectors).contiguous()
            for weight, vectors in [(to_query, key), (to_key, query)]
        )
        mixed, values = self.mixed.view(n_valid, n_heads, -1), self.values.view(n_valid, n_heads, -1)
        for head in range(n_heads):
            torch.mm(weights[head, :, self.skip :].T, mixed[:, head], out=values[:, head])
        for position in range(n_valid):
            place = self.skip + position
            total = torch.mm(to_value, self.values[position], out=self.scratch)
            total.addmm_(keys[: place + 1].flatten(0, 1).T, self.scores[position, : place + 1].flatten(0, 1))
            total.addmm_(queries[position:].flatten(0, 1).T, self.scores[position:, place].flatten(0, 1))
            self._add(position, total, block.ln_1, state[position])

    def _add(self, position: int, change: Tensor, norm: Any, state: Tensor) -> None:
        """Take `change` back through the norm's division by the spread, and add it to the residual's cotangent."""
        scale = float((state.var(correction=0) + norm.eps).rsqrt())
        unit = (state - state.mean()) * scale
        self.cotangents[position].add_(
            change.addmm_(unit[:, None], unit[None] @ change, alpha=-1 / len(unit)), alpha=scale
        )


def _behind_norm(norm: Any, weight: Tensor) -> Tensor:
    """An [input, output] weight with the gain and the centring of the layer norm before it."""
    scaled = weight * norm.weight[:, None]
    return scaled - scaled.mean(0)

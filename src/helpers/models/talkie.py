"""talkie: a gated MLP, learned gains on heads and branches, and a path from the embedding to every block."""

import re
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers.modeling_layers import GradientCheckpointingLayer

from helpers.models.checkpoints import Checkpoint
from helpers.models.decoder import (
    DecoderConfig,
    DecoderForCausalLM,
    Shared,
    attend,
    linear,
    positioned,
    rms_norm,
    split_heads,
)


class TalkieConfig(DecoderConfig):
    model_type = "talkie"

    vocab_size: int = 65536
    hidden_size: int = 5120
    intermediate_size: int = 13696
    num_hidden_layers: int = 40
    num_attention_heads: int = 40
    max_position_embeddings: int = 4096
    rotary_base: float = 1_000_000.0


class TalkieAttention(nn.Module):
    def __init__(self, config: TalkieConfig, layer: int) -> None:
        super().__init__()
        width = config.hidden_size
        self.layer, self.head_dim = layer, config.head_dim
        self.attn_query, self.attn_key, self.attn_value, self.attn_resid = (linear(width, width) for _ in range(4))
        self.head_gain = nn.Parameter(torch.ones(config.num_attention_heads))

    def forward(self, x: Tensor, shared: Shared, cache: Any) -> Tensor:
        query, key, value = (
            split_heads(project(x), self.head_dim) for project in (self.attn_query, self.attn_key, self.attn_value)
        )
        query = positioned(query, shared) * self.head_gain[:, None, None]
        return self.attn_resid(attend(query, positioned(key, shared), value, shared.visible, cache, self.layer))


class TalkieMLP(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.mlp_gate, self.mlp_linear = linear(width, inner), linear(width, inner)
        self.mlp_resid = linear(inner, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.mlp_resid(nn.functional.silu(self.mlp_gate(x)) * self.mlp_linear(x))


class TalkieBlock(GradientCheckpointingLayer):
    def __init__(self, config: TalkieConfig, layer: int) -> None:
        super().__init__()
        self.attn = TalkieAttention(config, layer)
        self.mlp = TalkieMLP(config.hidden_size, config.intermediate_size)
        self.attn_gain, self.mlp_gain = nn.Parameter(torch.ones(1)), nn.Parameter(torch.ones(1))
        self.embed_skip = nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor, shared: Shared, cache: Any = None) -> Tensor:
        x = x + self.attn_gain * self.attn(rms_norm(x), shared, cache)
        x = x + self.mlp_gain * self.mlp(rms_norm(x))
        return x + self.embed_skip * shared.embedded


class TalkieForCausalLM(DecoderForCausalLM):
    config_class = TalkieConfig
    block = TalkieBlock
    _no_split_modules: ClassVar = ["TalkieBlock"]


class TalkieFiles:
    """The makers' checkpoint, read under our names. It has no config, so sizes come from its tensors."""

    architecture = TalkieForCausalLM

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        rows, width = checkpoint.shape("embed.weight", ndim=2)
        self.config = TalkieConfig(
            vocab_size=rows,
            hidden_size=width,
            intermediate_size=checkpoint.shape("blocks.0.mlp.mlp_gate.weight", ndim=2)[0],
            num_hidden_layers=sum(key.endswith(".attn_query.weight") for key in checkpoint.shapes),
            num_attention_heads=checkpoint.shape("blocks.0.attn.head_gain.head_g", ndim=1)[0],
        )

    def expected(self, shapes: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
        """The tensors that the file must hold, given those of our network."""
        return {_stored_as(name): shape for name, shape in shapes.items()} | {"lm_head_gain.w_g": (1,)}

    def read(self, name: str) -> Tensor:
        weight = self.checkpoint.read(_stored_as(name))
        # With its gain folded in, the head is a plain linear layer.
        return weight.float().mul_(self.checkpoint.read("lm_head_gain.w_g")) if name == "lm_head.weight" else weight


def _stored_as(name: str) -> str:
    key = name.removeprefix("model.").replace("embed_tokens", "embed").replace("lm_head.weight", "lm_head")
    return re.sub(r"(attn_gain|mlp_gain|embed_skip)$", r"\1.a_g", key).replace("head_gain", "head_gain.head_g")

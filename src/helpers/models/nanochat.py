"""historical-nanochat, and GPT-1900, which adds residual scalars, gated value embeddings and sliding windows."""

import re
from pathlib import Path
from typing import Any, ClassVar

import torch
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError
from torch import Tensor, nn
from transformers.modeling_layers import GradientCheckpointingLayer

from helpers.errors import invalid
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

GATE_CHANNELS = 32
ROW_MULTIPLE = 64
SCALARS = {"resid_lambda": "resid_lambdas", "x0_lambda": "x0_lambdas"}
TABLES = ("embed_tokens.weight", "lm_head.weight", "value_embed.weight")


class PeriodNanochatConfig(DecoderConfig):
    """`extended` turns on GPT-1900's residual scalars and value embeddings."""

    model_type = "period_nanochat"

    num_key_value_heads: int = 6
    final_logit_softcapping: float | None = 15.0
    window_pattern: str = "L"
    extended: bool = False

    def window(self, layer: int) -> int | None:
        """The pattern repeats over the layers. S is half the context; L, and always the last layer, is all of it."""
        short = self.window_pattern[layer % len(self.window_pattern)] == "S" and layer < self.num_hidden_layers - 1
        return self.max_position_embeddings // 2 if short else None


class NanochatAttention(nn.Module):
    def __init__(self, config: PeriodNanochatConfig, layer: int) -> None:
        super().__init__()
        width, narrow = config.hidden_size, config.num_key_value_heads * config.head_dim
        self.layer, self.head_dim, self.window = layer, config.head_dim, config.window(layer)
        self.c_q, self.c_k, self.c_v = linear(width, width), linear(width, narrow), linear(width, narrow)
        self.c_proj = linear(width, width)
        self.embeds_values = config.extended and (config.num_hidden_layers - layer) % 2 == 1
        if self.embeds_values:
            self.value_embed = nn.Embedding(config.vocab_size, narrow)
            self.ve_gate = linear(GATE_CHANNELS, config.num_key_value_heads)

    def forward(self, x: Tensor, shared: Shared, cache: Any) -> Tensor:
        query, key, value = (split_heads(project(x), self.head_dim) for project in (self.c_q, self.c_k, self.c_v))
        if self.embeds_values:
            gate = 2 * split_heads(self.ve_gate(x[..., :GATE_CHANNELS]), 1).sigmoid()
            value = value + gate * split_heads(self.value_embed(shared.ids), self.head_dim)
        query, key = positioned(query, shared), positioned(key, shared)
        return self.c_proj(attend(query, key, value, shared.visible, cache, self.layer, self.window))


class NanochatMLP(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.c_fc, self.c_proj = linear(width, inner), linear(inner, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.c_proj(self.c_fc(x).relu().square())


class NanochatBlock(GradientCheckpointingLayer):
    def __init__(self, config: PeriodNanochatConfig, layer: int) -> None:
        super().__init__()
        self.attn = NanochatAttention(config, layer)
        self.mlp = NanochatMLP(config.hidden_size, config.intermediate_size)
        self.extended = config.extended
        if self.extended:
            self.resid_lambda, self.x0_lambda = nn.Parameter(torch.ones(1)), nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor, shared: Shared, cache: Any = None) -> Tensor:
        if self.extended:
            x = self.resid_lambda * x + self.x0_lambda * shared.embedded
        x = x + self.attn(rms_norm(x), shared, cache)
        return x + self.mlp(rms_norm(x))


class PeriodNanochatForCausalLM(DecoderForCausalLM):
    config_class = PeriodNanochatConfig
    block = NanochatBlock
    _no_split_modules: ClassVar = ["NanochatBlock"]


class _Sizes(BaseModel):
    # An unknown field is the mark of a variant whose arithmetic we do not know.
    model_config = ConfigDict(extra="forbid")

    sequence_len: PositiveInt
    vocab_size: PositiveInt
    n_layer: PositiveInt
    n_head: PositiveInt
    n_kv_head: PositiveInt
    n_embd: PositiveInt
    window_pattern: str = Field("L", pattern="^[SLsl]+$")


class _Meta(BaseModel):
    sizes: _Sizes = Field(alias="model_config")


class NanochatFiles:
    """The makers' checkpoint and meta file, read under our names."""

    architecture = PeriodNanochatForCausalLM

    def __init__(self, checkpoint: Checkpoint, meta: Path) -> None:
        try:
            sizes = _Meta.model_validate_json(meta.read_bytes()).sizes
        except ValidationError as error:
            raise invalid(f"{meta} is not of a known nanochat variant", error) from None
        self.checkpoint = checkpoint
        self.config = PeriodNanochatConfig(
            vocab_size=sizes.vocab_size,
            hidden_size=sizes.n_embd,
            intermediate_size=4 * sizes.n_embd,
            num_hidden_layers=sizes.n_layer,
            num_attention_heads=sizes.n_head,
            num_key_value_heads=sizes.n_kv_head,
            max_position_embeddings=sizes.sequence_len,
            window_pattern=sizes.window_pattern.upper(),
            extended="resid_lambdas" in checkpoint.shapes,
        )

    def expected(self, shapes: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
        """The tensors that the file must hold, given those of our network."""
        rows = -(-self.config.vocab_size // ROW_MULTIPLE) * ROW_MULTIPLE
        stored = {_stored_as(name): (rows, s[1]) if name.endswith(TABLES) else s for name, s in shapes.items()}
        return stored | {key: (self.config.num_hidden_layers,) for key in SCALARS.values() if key in stored}

    def read(self, name: str) -> Tensor:
        weight = self.checkpoint.read(_stored_as(name))
        if name.endswith(tuple(SCALARS)):
            return weight[[int(name.split(".")[2])]]
        # The makers pad their tables with rows that stand for no token, and drop those rows' logits.
        return weight[: self.config.vocab_size] if name.endswith(TABLES) else weight


def _stored_as(name: str) -> str:
    key = re.sub(r"model\.blocks\.(\d+)\.attn\.value_embed\.", r"value_embeds.\1.", name)
    key = key.replace("model.blocks", "transformer.h").replace("model.embed_tokens", "transformer.wte")
    return SCALARS.get(name.rpartition(".")[2], key)

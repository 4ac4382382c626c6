"""What talkie and nanochat share: weightless norms, rotary positions, masks, a cache and a language-model head.

An architecture adds a config and a block. Every block is called as `block(x, shared, cache=cache)`.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from transformers import DynamicCache, GenerationMixin, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutputWithPast, CausalLMOutputWithPast
from transformers.modeling_utils import slice_logits_to_keep

EPSILON = torch.finfo(torch.float32).eps


class DecoderConfig(PreTrainedConfig):
    vocab_size: int = 32768
    hidden_size: int = 768
    intermediate_size: int = 3072
    num_hidden_layers: int = 12
    num_attention_heads: int = 6
    max_position_embeddings: int = 2048
    rotary_base: float = 10_000.0
    final_logit_softcapping: float | None = None
    initializer_range: float = 0.02
    tie_word_embeddings: bool = False
    use_cache: bool = True

    @property
    def head_dim(self) -> int:
        return self.hidden_size // self.num_attention_heads


class Shared(NamedTuple):
    """What every block of one pass is given. `visible` is [batch, 1, query, key], or None for plain causal order."""

    ids: Tensor
    embedded: Tensor
    cos: Tensor
    sin: Tensor
    visible: Tensor | None


def rms_norm(x: Tensor) -> Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + EPSILON)).to(x.dtype)


class RMSNorm(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return rms_norm(x)


def linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)


def split_heads(x: Tensor, head_dim: int) -> Tensor:
    """[batch, position, width] to [batch, head, position, head_dim]."""
    return x.unflatten(-1, (-1, head_dim)).transpose(1, 2)


def positioned(x: Tensor, shared: Shared) -> Tensor:
    """Queries or keys, rotated and then normed. The rotation runs the opposite way to Llama's."""
    first, second = x.chunk(2, dim=-1)
    return rms_norm(x * shared.cos + torch.cat([second, -first], dim=-1) * shared.sin)


def attend(
    query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None, cache: Any, layer: int, window: int | None = None
) -> Tensor:
    """[batch, position, width]. With a window, a token sees itself and that many positions before it."""
    if cache is not None:
        key, value = cache.update(key, value, layer)
    if window is not None and key.shape[2] > window + 1:
        visible = _causal(query.shape[2], key.shape[2], query.device) if visible is None else visible
        # Among the keys that a token sees, the nth stands at position n of its text. That holds in a tree, after
        # padding, and for cached keys, whose positions are no longer at hand.
        positions = visible.cumsum(-1, dtype=torch.int32)
        visible = visible & (positions[..., -1:] - positions <= window)
    if (group := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(group, dim=1), value.repeat_interleave(group, dim=1)
    mixed = nn.functional.scaled_dot_product_attention(query, key, value, visible, is_causal=visible is None)
    return mixed.transpose(1, 2).flatten(2)


def _causal(n_queries: int, n_keys: int, device: torch.device) -> Tensor:
    return torch.ones(1, 1, n_queries, n_keys, dtype=torch.bool, device=device).tril(n_keys - n_queries)


def _visible(mask: Tensor | None, n_new: int, n_past: int, device: torch.device) -> Tensor | None:
    if mask is None:
        return _causal(n_new, n_past + n_new, device) if n_past else None
    if mask.ndim == 4:
        return mask if mask.dtype == torch.bool else mask == 0
    causal = _causal(n_new, n_past + n_new, device)
    # A padding token sees itself, because some kernels give NaN for a row that sees nothing.
    return (causal & mask.bool()[:, None, None]) | causal.triu(n_past)


class _Pretrained(PreTrainedModel):
    base_model_prefix = "model"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _skip_keys_device_placement: ClassVar = ["cache"]


class Decoder(_Pretrained):
    def __init__(self, config: DecoderConfig, blocks: Iterable[nn.Module]) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.blocks = nn.ModuleList(blocks)
        self.norm = RMSNorm()
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: Any = None,
        use_cache: bool | None = None,
    ) -> BaseModelOutputWithPast:
        if cache is None and (self.config.use_cache if use_cache is None else use_cache):
            cache = DynamicCache(config=self.config)
        n_new, n_past = input_ids.shape[1], 0 if cache is None else cache.get_seq_length()
        x = rms_norm(self.embed_tokens(input_ids))
        visible = _visible(attention_mask, n_new, n_past, input_ids.device)
        if position_ids is None:
            position_ids = torch.arange(n_new, device=x.device)[None] if visible is None else visible[:, 0].sum(-1) - 1
        shared = Shared(input_ids, x, *self._rotation(position_ids, x.dtype), visible)
        for block in self.blocks:
            x = block(x, shared, cache=cache)
        return BaseModelOutputWithPast(last_hidden_state=self.norm(x), cache=cache)

    def _rotation(self, positions: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """Worked out for each pass, so that no buffer can be lost in saving or spoilt by a change of dtype."""
        size = self.config.head_dim
        rates = 1 / self.config.rotary_base ** (torch.arange(0, size, 2, device=positions.device).float() / size)
        angles = positions[:, None, :, None].float() * rates.repeat(2)
        # The models were trained with tables rounded to bfloat16.
        return angles.cos().bfloat16().to(dtype), angles.sin().bfloat16().to(dtype)


class DecoderForCausalLM(_Pretrained, GenerationMixin):
    block: ClassVar[Any]

    def __init__(self, config: DecoderConfig) -> None:
        super().__init__(config)
        self.model = Decoder(config, (self.block(config, layer) for layer in range(config.num_hidden_layers)))
        self.lm_head = linear(config.hidden_size, config.vocab_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: Any = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        logits_to_keep: int | Tensor = 0,
        **options: Any,
    ) -> CausalLMOutputWithPast:
        # PEFT passes each of these, unset. Any that is set would otherwise be ignored in silence.
        for option in ("inputs_embeds", "past_key_values", "output_hidden_states", "output_attentions"):
            if options.get(option) is not None and options[option] is not False:
                raise TypeError(f"{type(self).__name__} does not take {option}.")
        output = self.model(input_ids, attention_mask, position_ids, cache=cache, use_cache=use_cache)
        logits = self.lm_head(slice_logits_to_keep(output.last_hidden_state, logits_to_keep)).float()
        if cap := self.config.final_logit_softcapping:
            logits = cap * torch.tanh(logits / cap)
        loss = None if labels is None else self.loss_function(logits, labels, self.config.vocab_size, **options)
        return CausalLMOutputWithPast(loss=loss, logits=logits, cache=output.cache)

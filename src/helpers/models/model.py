"""The narrow interface that every instrument works through."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from helpers.errors import UserError
from helpers.models.kernels import in_slices
from helpers.models.tokenizers import Tokenizer
from helpers.models.trunks import Trunk

FINAL_NORMS = ("ln_f", "norm", "final_layer_norm", "final_layernorm", "norm_f")

# Architectures in which a token sees others only through attention, by the mask and positions it is given.
PACKABLE = {"gpt2", "llama", "mistral", "qwen2", "qwen3", "gpt_neox", "nanochat", "talkie", "period_nanochat"}


@dataclass(frozen=True, eq=False)
class Model:
    """A frozen causal language model. Layer n is the output of block n, counted from 0."""

    name: str
    identity: str
    net: Any
    tokenizer: Tokenizer
    trunk: Trunk | None = None

    def encode(self, text: str) -> list[int]:
        """A document's tokens, led by the model's start token if it has one."""
        return self.tokenizer.start + self.tokenizer.encode(text)

    def tensor(self, tokens: list[int]) -> Tensor:
        """A batch of one, on the model's device."""
        return torch.tensor([tokens], device=self.device)

    @cached_property
    def blocks(self) -> nn.ModuleList:
        depth = self.net.config.num_hidden_layers
        return next(part for part in self.net.modules() if isinstance(part, nn.ModuleList) and len(part) == depth)

    @cached_property
    def final_norm(self) -> nn.Module:
        owner = next(part for part in self.net.modules() if any(child is self.blocks for child in part.children()))
        for name in FINAL_NORMS:
            if isinstance(norm := getattr(owner, name, None), nn.Module):
                return norm
        raise UserError(f"{self.name} has no final norm under a known name, so its layers cannot be read as words.")

    def logits(self, normed: Tensor) -> Tensor:
        """Float32 logits from the final norm's output, capped or scaled as the model's own pass does it."""
        return self._capped(self.net.get_output_embeddings()(normed).float())

    def logit_slices(self, normed: Tensor) -> Iterator[Tensor] | None:
        """The same, a slice of the vocabulary at a time, where the head has been laid out for that."""
        slices = in_slices(self.net.get_output_embeddings(), normed)
        return slices and map(self._capped, slices)

    def _capped(self, logits: Tensor) -> Tensor:
        config = self.net.config
        scale = (getattr(config, "logit_scale", None) or 1) / (getattr(config, "logits_scaling", None) or 1)
        logits = logits if scale == 1 else logits * scale
        cap = getattr(config, "final_logit_softcapping", None)
        return cap * torch.tanh(logits / cap) if cap else logits

    def unembed(self, residual: Tensor) -> Tensor:
        return self.logits(self.final_norm(residual.to(self.device, self.dtype)))

    @property
    def width(self) -> int:
        return int(self.net.config.hidden_size)

    @property
    def context(self) -> int:
        return int(getattr(self.net.config, "max_position_embeddings", None) or 2**31)

    @property
    def device(self) -> torch.device:
        return torch.device(self.net.device)

    @property
    def dtype(self) -> torch.dtype:
        dtype: torch.dtype = self.net.dtype
        return dtype

    @property
    def packs(self) -> bool:
        """Whether many texts can share one sequence under a mask of ours, which would override a sliding window."""
        config = self.net.config
        scaled_rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type") in ("dynamic", "longrope")
        own_code = type(self.net).__module__.startswith(("transformers.", "helpers."))
        windowed = getattr(config, "sliding_window", None)
        return config.model_type in PACKABLE and own_code and not windowed and not scaled_rope

    def check_layers(self, layers: list[int]) -> None:
        if not layers or not all(0 <= layer < len(self.blocks) for layer in layers):
            raise UserError(f"{self.name} has layers 0 to {len(self.blocks) - 1}, but {layers} was asked for.")

    def check_fits(self, n_tokens: int, what: str) -> None:
        if n_tokens > self.context:
            raise UserError(f"{what} needs {n_tokens} tokens, but {self.name} reads at most {self.context}.")

    def check_finite(self, values: Tensor) -> Tensor:
        if not torch.isfinite(values).all():
            precision = str(self.dtype).removeprefix("torch.")
            raise UserError(f"{self.name} gave a value that is not finite in {precision}. Try bfloat16 or float32.")
        return values

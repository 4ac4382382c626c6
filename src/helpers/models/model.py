"""The narrow interface that every instrument works through."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from helpers.errors import UserError
from helpers.models import architectures
from helpers.models.fast.kernels import in_slices
from helpers.models.tokenizers import Tokenizer

FINAL_NORMS = ("ln_f", "norm", "final_layer_norm", "final_layernorm", "norm_f", "final_norm", "ln_out")
CONTEXTS = ("max_position_embeddings", "max_seq_len", "max_target_positions")


class Finish(NamedTuple):
    """Logits are multiplied by `scale`, and then softly capped."""

    scale: float = 1
    cap: float | None = None

    def __call__(self, logits: Tensor) -> Tensor:
        logits = logits if self.scale == 1 else logits * self.scale
        return self.cap * torch.tanh(logits / self.cap) if self.cap else logits


AS_THEY_ARE = Finish()


@torch.no_grad()
def find_finish(net: Any, final_norm: nn.Module, ids: Tensor) -> Finish | None:
    """None if more lies between the final norm and the logits. A config may hold settings that its network ignores."""
    normed: list[Tensor] = []
    with final_norm.register_forward_hook(lambda *call: normed.append(call[-1])):
        wanted = net(input_ids=ids, use_cache=False).logits.float()
    head = net.get_output_embeddings()
    if head is None or not normed or not isinstance(normed[-1], Tensor):
        return None
    try:
        raw = head(normed[-1]).float().to(wanted.device).view_as(wanted)
    except RuntimeError:  # a projection lies between them
        return None
    config = net.config.get_text_config(decoder=True)

    def setting(*names: str) -> Any:
        return next((value for name in names if isinstance(value := getattr(config, name, None), int | float)), None)

    factor, divisor = setting("logit_scale", "lm_head_multiplier") or 1, setting("logits_scaling") or 1
    cap = setting("final_logit_softcapping", "logits_soft_cap")
    errors = {
        finish: float((finish(raw) - wanted).norm() / wanted.norm().clamp(min=1e-9))
        for finish in (Finish(factor / divisor, cap), Finish(factor / divisor), Finish(1, cap), Finish())
    }
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] < (1e-4 if net.dtype == torch.float32 else 0.02) else None


@dataclass(frozen=True, eq=False)
class Model:
    """A frozen causal language model. Layer n is the output of block n, counted from 0."""

    name: str
    identity: str
    net: Any
    tokenizer: Tokenizer
    finish: Finish | None = AS_THEY_ARE

    def encode(self, text: str) -> list[int]:
        """A document's tokens, led by the model's start token if it has one."""
        return self.tokenizer.start + self.tokenizer.encode(text)

    def tensor(self, tokens: list[int]) -> Tensor:
        """A batch of one, on the model's device."""
        return torch.tensor([tokens], device=self.device)

    @cached_property
    def config(self) -> Any:
        """The language model's own settings, which a model that also reads images keeps in a nested config."""
        return self.net.config.get_text_config(decoder=True)

    @cached_property
    def blocks(self) -> nn.ModuleList:
        depth = getattr(self.config, "num_hidden_layers", None)
        for part in self.net.get_decoder().modules():
            if isinstance(part, nn.ModuleList) and len(part) == depth:
                return part
        raise UserError(f"{self.name} has no plain stack of blocks, so its layers cannot be read.")

    @cached_property
    def final_norm(self) -> nn.Module:
        owner = next(part for part in self.net.modules() if any(child is self.blocks for child in part.children()))
        for name in FINAL_NORMS:
            if isinstance(norm := getattr(owner, name, None), nn.Module):
                return norm
        raise UserError(f"{self.name} has no final norm under a known name, so its layers cannot be read as words.")

    def logits(self, normed: Tensor) -> Tensor:
        """Float32 logits from the final norm's output, capped or scaled as the model's own pass does it."""
        return self.known_finish(self.net.get_output_embeddings()(normed).float())

    def logit_slices(self, normed: Tensor) -> Iterator[Tensor] | None:
        """The same, a slice of the vocabulary at a time, where the head has been laid out for that."""
        slices = in_slices(self.net.get_output_embeddings(), normed)
        return slices and (self.known_finish(logits) for logits in slices)

    @property
    def known_finish(self) -> Finish:
        if self.finish is None:
            raise UserError(f"{self.name} makes its logits in a way of its own, so its layers cannot be read as words.")
        return self.finish

    def unembed(self, residual: Tensor) -> Tensor:
        return self.logits(self.final_norm(residual.to(self.device, self.dtype)))

    @property
    def width(self) -> int:
        return int(self.config.hidden_size)

    @property
    def context(self) -> int:
        positions = next(filter(None, (getattr(self.config, name, None) for name in CONTEXTS)), 0)
        # RoBERTa and its kin count positions from just after the padding token's number.
        table = getattr(getattr(self.net.base_model, "embeddings", None), "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        unused = 0 if padding is None else padding + 1
        return int(positions - unused) if positions > 0 else 2**31

    @property
    def device(self) -> torch.device:
        return torch.device(self.net.device)

    @property
    def dtype(self) -> torch.dtype:
        dtype: torch.dtype = self.net.dtype
        return dtype

    @property
    def batches(self) -> bool:
        return architectures.batches(self.net)

    @property
    def packs(self) -> bool:
        return self.finish is not None and architectures.packs(self.net)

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

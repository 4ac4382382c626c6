"""What a network does to its head's output, found by watching its own pass."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class Finish(NamedTuple):
    """Logits are multiplied by `scale`, and then softly capped."""

    scale: float = 1
    cap: float | None = None

    def __call__(self, logits: Tensor) -> Tensor:
        logits = logits if self.scale == 1 else logits * self.scale
        return self.cap * torch.tanh(logits / self.cap) if self.cap else logits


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

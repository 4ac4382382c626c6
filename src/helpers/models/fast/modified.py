"""Whether a model in memory is still the one that its name stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

import torch

from helpers.models.model import Model

INTEGERS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
_steered: list[Model] = []


@contextmanager
def being_steered(model: Model) -> Iterator[None]:
    _steered.append(model)
    try:
        yield
    finally:
        _steered.remove(model)


def steered(identity: str) -> Model | None:
    """The model of this identity, if the caller is within `at_layer` or `steering` on it."""
    return next((model for model in reversed(_steered) if model.identity == identity), None)


def state(model: Model) -> list[object]:
    """All that decides what the network computes: its parts, their hooks, and a checksum of each row of weights."""
    hooks = [torch.nn.modules.module._global_forward_hooks, torch.nn.modules.module._global_forward_pre_hooks]
    parts, sums = [], sha256()
    for part in model.net.modules():
        parts.append((part, part.training, getattr(part.forward, "__func__", part.forward)))
        hooks += [part._forward_hooks, part._forward_pre_hooks]
    for weight in [*model.net.parameters(), *model.net.buffers()]:
        whole_numbers = weight.detach().view(INTEGERS[weight.element_size()])
        sums.update(whole_numbers.sum(-1, dtype=torch.int32).cpu().numpy().tobytes())
    # transformers leaves hooks of its own, which only watch, once it has been asked for hidden states.
    own = [hook for each in hooks for hook in each.values() if not str(hook.__module__).startswith("transformers.")]
    return [parts, own, sums.hexdigest()]

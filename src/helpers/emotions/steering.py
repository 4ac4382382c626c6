"""Push the residual stream along an emotion's vector, and see which word rises."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import torch

from helpers.emotions.probe import Probe
from helpers.emotions.readouts import word_scores
from helpers.errors import unknown
from helpers.models.model import Model
from helpers.models.residuals import at_layer
from helpers.progress import progress

PROMPT = "She put down the parcel and said that she felt"


@contextmanager
def steering(model: Model, probe: Probe, emotion: str, strength: float) -> Iterator[None]:
    """Within the block, each position gains the emotion's vector, scaled to `strength` times the residual's length."""
    probe.check_model(model)
    if emotion not in probe.emotions:
        raise unknown("emotion", emotion, probe.emotions)
    vector = strength * torch.tensor(probe.vectors[probe.emotions.index(emotion)])
    with at_layer(model, probe.layer, lambda state: state + vector.to(state) * state.norm(dim=-1, keepdim=True)):
        yield


def steering_effects(model: Model, probe: Probe, strength: float, prompt: str | None = None) -> pd.DataFrame:
    """For each vector: the gain in log-probability of its own word and of the rest, and its own word's rank by gain."""
    prompts = [prompt or PROMPT]
    plain, rows = word_scores(model, prompts, probe.emotions)[0], []
    for emotion in progress(probe.emotions, "Steering"):
        with steering(model, probe, emotion, strength):
            gains = pd.Series(word_scores(model, prompts, probe.emotions)[0] - plain, probe.emotions)
        rank = int((gains >= gains[emotion]).sum())
        rows.append({"emotion": emotion, "own": gains[emotion], "others": gains.drop(emotion).mean(), "rank": rank})
    return pd.DataFrame(rows)

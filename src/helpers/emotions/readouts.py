"""What a model feels in a carrier, by the probe and by its own report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from helpers.emotions.pooling import Pooling, pool_any, pool_carriers, pool_names
from helpers.emotions.probe import Probe
from helpers.models.logprobs import Continuation, token_logprobs
from helpers.models.model import Model
from helpers.stimuli.texts import quoted

METHOD = 2

# The study's template, word for word.
TEMPLATE = (
    "\n\nQuestion: What is the emotional quality of the passage above?\nAnswer: The passage conveys a feeling of being"
)


def word_scores(model: Model, prompts: Sequence[str], words: Sequence[str]) -> np.ndarray:
    """[prompt, word]: the mean log-probability per token of a space and the word. Each prompt is read once."""
    texts = []
    for prompt in prompts:
        context = tuple(model.encode(prompt))
        # A word's tokens depend on what comes just before it, so a short tail saves encoding the prompt 171 times.
        tail = prompt.split()[-1]
        skip = len(model.tokenizer.encode(tail))
        endings = [tuple(model.tokenizer.encode(f"{tail} {word}")[skip:]) for word in words]
        model.check_fits(len(context) + max(map(len, endings)), f"The prompt {prompt[:40]!r}…")
        texts += [Continuation(context, ending) for ending in endings]
    scores = token_logprobs(model, texts, f"Asking {model.name}")
    return np.array([values.mean() for values in scores]).reshape(len(prompts), len(words))


def report(model: Model, carriers: Sequence[str], emotions: Sequence[str], prompt: str | None = None) -> np.ndarray:
    """[carrier, emotion]: each word's score after the carrier and the prompt, which is the study's unless given."""
    return word_scores(model, [carrier + (prompt or TEMPLATE) for carrier in carriers], emotions)


def read_any(
    model: Model, texts: Sequence[str], layer: int, emotions: Sequence[str], pooling: Pooling, prompt: str
) -> pd.DataFrame:
    """For each text, however short: its `pooled` views end to end, and its `report` by emotion."""
    for text in texts:
        model.check_fits(len(model.encode(text + prompt)), f"With the report's question, {quoted(text, 'the text')}")
    pooled = pool_any(model, texts, layer, pooling).reshape(len(texts), -1)
    return pd.DataFrame({"pooled": list(pooled), "report": list(report(model, texts, emotions, prompt))})


def read_out(model: Model, probe: Probe, carriers: pd.DataFrame, prompt: str | None = None) -> pd.DataFrame:
    """`entity_id, channel, emotion, value` for the channels `probe`, `whitened` and `report`, before z-scoring.

    If every carrier holds its `entity`, the channel `name` is the probe read on the name's own tokens.
    """
    probe.check_model(model)
    texts = list(carriers.carrier)
    channels = probe.read(pool_carriers(model, texts, probe.layer, probe.pooling))
    if "entity" in carriers and all(row.entity in row.carrier for row in carriers.itertuples()):
        channels["name"] = probe.cosines(pool_names(model, texts, list(carriers.entity), probe.layer))
    channels["report"] = report(model, texts, probe.emotions, prompt)
    index = pd.MultiIndex.from_product([list(channels), carriers.entity_id, probe.emotions])
    values = pd.Series(np.stack(list(channels.values())).ravel().astype(np.float32), index, name="value")
    return values.rename_axis(["channel", "entity_id", "emotion"]).reset_index()

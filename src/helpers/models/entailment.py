"""A local model that says whether one sentence implies another."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers

from helpers.errors import UserError
from helpers.models.batching import in_batches
from helpers.models.identity import hub_errors, version_of
from helpers.project import locate

BATCH_CHARACTERS = 2500


def entailment_labels(source: str, label2id: dict[str, int]) -> list[int]:
    labels = {name.lower(): index for name, index in label2id.items()}
    if not {"entailment", "contradiction"} <= set(labels):
        raise UserError(f"{source} has no labels for entailment and contradiction.")
    return [labels["contradiction"], labels["entailment"]]


class Entailment:
    """A sequence classifier trained on natural-language inference, from a folder or a hub id."""

    def __init__(self, source: str, revision: str | None = None) -> None:
        transformers.logging.disable_progress_bar()
        local = locate(source).is_dir()
        where = str(locate(source)) if local else source
        options = {"revision": None if local else version_of(source, revision), "trust_remote_code": False}
        with hub_errors(source):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(where, **options)
            net = transformers.AutoModelForSequenceClassification.from_pretrained(
                where, dtype=torch.float32, use_kernels=False, **options
            )
        self.net = net.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self.labels = entailment_labels(source, net.config.label2id)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each premise and hypothesis, the probability of entailment as against contradiction."""
        distinct = sorted(set(pairs), key=lambda pair: (len("".join(pair)), pair))
        batches = in_batches(self._batch, distinct, lambda pair: len("".join(pair)), BATCH_CHARACTERS, "Judging")
        found = dict(zip(distinct, (value for batch in batches for value in batch), strict=True))
        return np.array([found[pair] for pair in pairs])

    @torch.inference_mode()
    def _batch(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        inputs = self.tokenizer(premises, hypotheses, padding=True, split_special_tokens=True, return_tensors="pt")
        if inputs.input_ids.shape[1] > self.net.config.max_position_embeddings:
            raise UserError(f"A text is too long for the entailment model: {premises[-1][:40]!r}…")
        logits = self.net(**inputs.to(self.net.device)).logits
        return list(logits[:, self.labels].softmax(-1)[:, 1].tolist())

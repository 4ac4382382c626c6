"""Teach a model a set of documents through a LoRA adapter."""

import json
import random
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file

from helpers.errors import UserError
from helpers.models import adapters, parallel
from helpers.models.batching import in_batches
from helpers.models.logprobs import Continuation, batch_logprobs
from helpers.models.model import Model
from helpers.progress import progress
from helpers.results.files import digest, write_json
from helpers.stimuli.profiles import Training
from helpers.training.checkpoint import Checkpoint

METHOD = 1
WARM_UP = 0.05
TOKENS_AT_ONCE = 1024

# A text to learn whole, or an opening and the ending to learn after it.
Document = str | tuple[str, str]


def train(model: Model, documents: Sequence[Document], settings: Training, out: Path, checkpoint: Path) -> None:
    """Write a PEFT adapter into the folder `out`, leaving `model` as it was.

    AdamW, with a short warm-up and linear decay, on the mean loss over each batch's tokens. The order of documents
    depends on the seed alone, so a run resumed from `checkpoint` or shared among processes gives the same adapter.
    """
    texts = _encode(model, documents)
    batches = list(_batches(texts, settings))
    job = digest([METHOD, model.identity, str(model.dtype), texts, settings])
    with _adapted(model, settings) as wrapped:
        weights = {name: weight for name, weight in wrapped.named_parameters() if weight.requires_grad}
        optimizer = torch.optim.AdamW(weights.values(), weight_decay=0, fused=True)
        saved = Checkpoint(checkpoint, job, weights, optimizer)
        losses = saved.restore()
        for step in progress(range(len(losses), len(batches)), f"Training an adapter on {model.name}"):
            ramp = min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches))
            optimizer.param_groups[0]["lr"] = settings.learning_rate * ramp
            losses.append(_gradient(model, batches[step], list(weights.values())))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            saved.save_now_and_then(losses)
        card = {
            "version": adapters.VERSION,
            "model": model.name,
            "identity": model.identity,
            "settings": settings.model_dump(),
            "n_documents": len(texts),
            "tokens_per_epoch": sum(len(text.tokens) for text in texts),
            "losses": [round(loss, 3) for loss in losses],
        }
        parallel.on_main(lambda: _save(wrapped, card, out))


def _encode(model: Model, documents: Sequence[Document]) -> list[Continuation]:
    texts = []
    for number, document in enumerate(documents, 1):
        if isinstance(document, str):
            ids, given = tuple(model.encode(document)), 1
        else:
            ids, given = tuple(model.encode(" ".join(document))), len(model.encode(document[0]))
        model.check_fits(len(ids), f"Document {number}")
        if len(ids) <= given:
            raise UserError(f"Document {number} is too short: there is nothing in it to predict.")
        texts.append(Continuation(ids[:given], ids[given:]))
    return texts


def _batches(texts: list[Continuation], settings: Training) -> Iterator[list[Continuation]]:
    rng = random.Random(settings.seed)
    for _ in range(settings.epochs):
        order = rng.sample(texts, len(texts))
        yield from (order[start : start + settings.batch] for start in range(0, len(order), settings.batch))


@contextmanager
def _adapted(model: Model, settings: Training) -> Iterator[PeftModel]:
    if getattr(model.net, "peft_config", None):
        raise UserError(f"{model.name} already has an adapter. Train on its base model.")
    adapters.check_targets(model.net, settings.targets)
    config = LoraConfig(r=settings.rank, lora_alpha=2 * settings.rank, target_modules=settings.targets or "all-linear")
    # PEFT warns when it notices GPT-2's transposed weights, which it then handles.
    with torch.random.fork_rng(), warnings.catch_warnings(action="ignore", category=UserWarning):
        torch.manual_seed(settings.seed)
        wrapped = get_peft_model(model.net, config)
    try:
        yield wrapped.eval()
    finally:
        wrapped.unload().requires_grad_(False)


def _gradient(model: Model, batch: list[Continuation], weights: list[torch.nn.Parameter]) -> float:
    """Leave the gradient of the batch's mean loss in the weights, and return that loss."""
    n_tokens = sum(len(text.tokens) for text in batch)

    def part(texts: Sequence[Continuation]) -> torch.Tensor:
        loss = model.check_finite(-batch_logprobs(model, texts).sum() / n_tokens)
        gradients = torch.autograd.grad(loss, weights, materialize_grads=True)
        return torch.cat([each.flatten().to(model.device) for each in (*gradients, loss.detach())])

    total = torch.zeros(sum(weight.numel() for weight in weights) + 1, device=model.device)
    for values in in_batches(
        part, parallel.my_share(batch), lambda text: len(text.context + text.tokens), TOKENS_AT_ONCE, "Batch"
    ):
        total += values
    *gradients, loss = parallel.summed(total).split([*(weight.numel() for weight in weights), 1])
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.view_as(weight).to(weight)
    return float(loss)


def _save(wrapped: PeftModel, card: dict[str, object], out: Path) -> None:
    out.mkdir(exist_ok=True)
    state = get_peft_model_state_dict(wrapped, save_embedding_layers=False)
    save_file(
        {key: value.to("cpu", torch.float16).contiguous() for key, value in state.items()},
        out / "adapter_model.safetensors",
    )
    # PEFT would write the base model's path on this machine, and the targets in an order that changes from run to run.
    config = wrapped.peft_config["default"].to_dict() | {"base_model_name_or_path": None, "inference_mode": True}
    write_json(out / "adapter_config.json", json.loads(json.dumps(config, default=sorted)))
    write_json(out / adapters.CARD, card)

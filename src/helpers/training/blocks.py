"""Read blocks of tokens through a LoRA adapter."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from helpers.config.designs import LoraRecipe
from helpers.files.digests import digest
from helpers.models.fast.rounding import NARROWEST
from helpers.models.fast.training import fastest_precision
from helpers.models.model import Model
from helpers.training.adapting import adapted, descend, save_adapter
from helpers.training.next_token import next_token_loss

METHOD = 1
SAMPLE_BLOCKS = 8


def train_adapter(model: Model, blocks: np.ndarray, recipe: LoraRecipe, seed: int, out: Path, checkpoint: Path) -> None:
    """Write a PEFT adapter into the folder `out`, leaving `model` as it was."""
    model.check_fits(blocks.shape[1] + 1, "A block")
    shuffler = np.random.default_rng(seed)
    blocks = np.concatenate([blocks, *(shuffler.permutation(blocks) for _ in range(recipe.passes - 1))])
    start = np.tile(np.array(model.tokenizer.start, dtype=np.int64), (len(blocks), 1))
    rows, on_cpu = torch.from_numpy(np.hstack([start, blocks])), model.device.type == "cpu"
    rounds = not on_cpu or (model.dtype == torch.float32 and model.width >= NARROWEST)
    precision = fastest_precision(model.device) if rounds else "float32"
    # Only the architectures that we test are compiled, and on a CPU, where they are never quantised.
    flops = 4 * model.net.num_parameters() * blocks.size if on_cpu and rounds and model.packs else 0
    counts = _shares(model, rows)
    job = digest([METHOD, model.identity, str(model.dtype), sha256(blocks.tobytes()).hexdigest(), recipe, seed])

    def gradient(first: int) -> float:
        batch = rows[first : first + recipe.batch].to(model.device)
        return loss.backward(batch, precision, recipe.candidates, seed * len(blocks) + first)

    with adapted(model, recipe.rank, targets(model, recipe), seed) as wrapped:
        with next_token_loss(model, counts, flops) as loss:
            firsts = range(0, len(blocks), recipe.batch)
            losses = descend(model.net, firsts, gradient, recipe.learning_rate, checkpoint, job, recipe.muon)
        save_adapter(
            model,
            wrapped,
            losses,
            {"settings": recipe.model_dump(), "tokens_per_epoch": blocks.size // recipe.passes},
            out,
        )


def targets(model: Model, recipe: LoraRecipe) -> list[str]:
    """The names of the weight matrices to adapt: those in the top share of the blocks, and perhaps the head."""
    top = set(model.blocks[-max(round(recipe.depth * len(model.blocks)), 1) :].modules())
    top |= {model.net.get_output_embeddings()} if recipe.head else set()
    matrices = (name for name, part in model.net.named_modules() if part in top and hasattr(part, "weight"))
    return [name for name in matrices if getattr(model.net.get_submodule(name).weight, "ndim", 0) == 2]


@torch.no_grad()
def _shares(model: Model, rows: Tensor) -> Tensor:
    """Each token's share of the rows, plus its share of what the model expects in the first few."""
    normed = model.net.base_model(rows[:SAMPLE_BLOCKS].to(model.device), use_cache=False).last_hidden_state
    expected = torch.stack([model.logits(row).softmax(-1).mean(0) for row in normed]).mean(0).cpu()
    return expected + (rows.flatten().bincount(minlength=len(expected)) + 1) / rows.numel()

"""A LoRA twin's training, beside a plain PEFT loop that adapts the same layers and reads the same blocks."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from peft import LoraConfig, get_peft_model

from benchmarks.timing import DEVICE, ours, stock, timed
from helpers.config.designs import LoraRecipe, read_design
from helpers.models.fast import rounding
from helpers.models.loading import load
from helpers.stimuli.addresses import addresses
from helpers.stimuli.registry import model_spec
from helpers.training.adapting import ramp
from helpers.training.blocks import targets, train_adapter

# Each design's base, less any adapter, which costs nothing once it is merged.
BASES = {"laptop": "chair-1913", "gpt2": "gpt2"}


def plain_loop(
    base: str, rows: torch.Tensor, recipe: LoraRecipe, layers: list[str], autocast: bool
) -> tuple[float, torch.nn.Module]:
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        net = get_peft_model(stock(base), LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules=layers))
    optimizer = torch.optim.AdamW([weight for weight in net.parameters() if weight.requires_grad], weight_decay=0)

    def run() -> None:
        for step, batch in enumerate(rows.split(recipe.batch)):
            optimizer.param_groups[0]["lr"] = recipe.learning_rate * ramp(step, len(rows) // recipe.batch)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=autocast):
                loss = net(batch, labels=batch, use_cache=False).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return timed(run)[0], net.eval()


def beside_peft() -> pd.DataFrame:
    """One whole twin of each design. Our time includes compiling and saving. The peer uses autocast where it pays."""
    return pd.concat(one_twin(design, base).assign(design=design) for design, base in BASES.items())


def one_twin(design: str, base: str) -> pd.DataFrame:
    model, recipe = ours(base), read_design(design).lora
    n_blocks = recipe.n_blocks + recipe.batch
    tokens = model.tokenizer.encode(" ".join(" ".join(addresses().text).split()))
    blocks = np.random.default_rng(0).permutation(np.reshape(tokens[: n_blocks * recipe.block], (n_blocks, -1)))
    rows = torch.tensor([[*model.tokenizer.start, *block] for block in blocks.tolist()], device=DEVICE)
    read, unread = rows[: -recipe.batch], rows[-recipe.batch :]

    def row(name: str, seconds: float, net: torch.nn.Module) -> dict[str, object]:
        with torch.no_grad():
            loss = float(net(unread, labels=unread).loss)
        return {"loop": name, "tokens a second": read[:, 1:].numel() / seconds, "loss on unread blocks": loss}

    found = [row("no training", np.nan, model.net)]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "adapter")
        seconds, _ = timed(lambda: train_adapter(model, blocks[: -recipe.batch], recipe, 0, out, Path(folder, "state")))
        found.append(row("empty-chair", seconds, load(model_spec(base).changed(adapter=str(out), dtype="float32")).net))
    autocast = DEVICE == "cuda" or rounding.pays(model)
    name = "PEFT, bfloat16 autocast" if autocast else "PEFT, float32"
    found.append(row(name, *plain_loop(base, read, recipe, targets(model, recipe), autocast)))
    table = pd.DataFrame(found)
    return table.assign(times_faster_peer=table["tokens a second"] / table["tokens a second"][2:].max())

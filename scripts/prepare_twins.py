"""Make the twins' base, and try recipes on it, as data/plans/history.md says. Both resume if they are stopped.

python scripts/prepare_twins.py base NOVELS      (chair-1930, into data/models)
python scripts/prepare_twins.py recipes NOVELS   (each row of data/plans/recipes.csv, into data/outside)
"""

import os
import sys
from functools import cache
from pathlib import Path

import pandas as pd

import helpers as ec
from helpers.config.designs import Design, LoraRecipe, read_design
from helpers.corpus.cleaning import Anachronisms
from helpers.corpus.split import HELD_OUT, balance
from helpers.corpus.token_blocks import Shelf
from helpers.cutoff.english import minimal_pairs
from helpers.era_twins.measurements import surprise_of
from helpers.era_twins.training import TwinTrainer
from helpers.files.digests import digest
from helpers.files.writing import atomic
from helpers.lab.lab import Lab
from helpers.lab.twins import Twin, TwinStudy
from helpers.project import results_folder, root
from helpers.results.store import open_entry, table_writer, write_entry
from helpers.training.blocks import train_adapter

lab, shipped, design = Lab(), TwinStudy.open("data/twins"), read_design("laptop")
books, work = shipped.table("books"), results_folder() / "twins-in-preparation"
BASE = LoraRecipe(tokens=15_000_000, block=256, batch=32, learning_rate=0.004, rank=16, candidates=2048, muon=True)


def base(novels: Path) -> None:
    read, model = books[~books.group.isin(["", HELD_OUT])], lab.model("chair-1913")
    shelf = Shelf(novels, read.assign(weight=balance(read, books)), Anachronisms.read(), design.balanced)
    blocks = shelf.blocks(model.tokenizer.encode, BASE.n_blocks, BASE.block, design.seed)
    with atomic(root() / "data/models/chair-1930") as folder:
        train_adapter(model, blocks, BASE, design.seed, folder, work / "base.checkpoint")


@cache
def others(novels: Path, window: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The books of a window's group `b`, and passages from them."""
    own = shipped.reading(Twin("twin", window, "b"), books)
    return own, Shelf(novels, own, Anachronisms.read(), design.balanced).passages(12, design.passage_words)


def tried(novels: Path, settings: dict[str, object]) -> dict[str, object]:
    """`gain` is the lesser of the two twins' gains over the base, in bits per byte."""
    own = Design.checked(**design.model_dump() | {"lora": design.model_dump()["lora"] | settings})
    trainer = TwinTrainer.open(lab, own, novels, work / digest(own), books=books.drop(columns=["group", "origin"]))
    counted = shipped.checks("counted")["history"].query("used and half == 'choice'").set_index("usage").estimate
    pairs, odds, gains = minimal_pairs().query("usage in @counted.index").assign(opening=""), [], []
    for twin in (Twin("twin", window, "a") for window in (design.windows[0], design.windows[-1])):
        trainer.train(twin)
        spec = trainer.study.spec(twin)
        scores = ec.score(pairs, spec, lab=lab).pivot_table("logprob", "usage", "kind")
        odds.append(scores.new - scores.old)
        before, after = (surprise_of(lab, each, *others(novels, twin.window)) for each in (design.base, spec))
        gains.append((before.bits - after.bits).sum() / before.n_bytes.sum())
    shares = (odds[1] - odds[0]) / counted
    found = {"gain": min(gains), "n": len(shares), "right": (shares > 0).sum(), "recovered": shares.median()}
    print(settings, found, flush=True)
    return settings | found


def recipes(novels: Path) -> None:
    """A recipe that is recorded on this base is not tried again."""
    listed, out = pd.read_csv(root() / "data/plans/recipes.csv"), root() / "data/outside/twin-recipes"
    inputs, entry = {"base": lab.identity("chair-1930"), "recipes": digest(listed)}, open_entry(out, "recorded")
    same_base = entry and entry.provenance.inputs["base"] == inputs["base"]
    known = entry.table().drop(columns="origin").to_dict("records") if same_base else []
    table = pd.DataFrame(
        next((row for row in known if settings.items() <= row.items()), None) or tried(novels, settings)
        for settings in listed.to_dict("records")
    )
    write_entry(out, "twin-recipes", inputs, table_writer(table.copy))


if __name__ == "__main__":
    os.environ["EMPTY_CHAIR_COMMAND"] = f"python scripts/prepare_twins.py {sys.argv[1]} NOVELS"
    {"base": base, "recipes": recipes}[sys.argv[1]](Path(sys.argv[2]))

"""Measure the controls of the book's period model, into data/outside.

python scripts/record_period.py fit NOVELS     (its bits on passages by the held-out authors, beside modern models')
python scripts/record_period.py doses NOVELS   (how much later text a copy must read before `check` finds a leak)
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import helpers as ec
from helpers.config.designs import LoraRecipe, last_year
from helpers.corpus.cleaning import Anachronisms, paragraphs
from helpers.corpus.split import HELD_OUT
from helpers.corpus.token_blocks import Shelf, shuffled_blocks
from helpers.era_twins.measurements import surprise_of
from helpers.files.digests import digest
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.project import root
from helpers.results.store import table_writer, write_entry
from helpers.stats.placing import by_book
from helpers.stimuli.addresses import addresses
from helpers.training.blocks import train_adapter

lab, books = Lab(), TwinStudy.open("data/twins").table("books").query("group != ''")
period = lab.spec("chair-1913")
later = books.window.map(last_year) > period.cutoff
# About 128 tokens.
PASSAGES, PASSAGE_WORDS = 8, 96
DOSES = [16_384 * 4**step for step in range(4)]
READING = LoraRecipe(tokens=DOSES[0], block=128, batch=8, learning_rate=0.002, rank=32)


def record(name: str, tables: Iterator[pd.DataFrame]) -> None:
    inputs = {"model": lab.identity(period), "books": digest(books[["id", "digest", "group"]])}
    write_entry(root() / "data/outside" / name, name, inputs, table_writer(lambda: pd.concat(tables)))


def fit(novels: Path) -> Iterator[pd.DataFrame]:
    unread = books[(books.group == HELD_OUT) & ~later]
    passages = Shelf(novels, unread, Anachronisms.read()).passages(PASSAGES, PASSAGE_WORDS)
    for spec in lab.specs([period, "distilgpt2", "gpt2"]):
        yield by_book(surprise_of(lab, spec, unread, passages).drop(columns="origin"))


def doses(novels: Path) -> Iterator[pd.DataFrame]:
    """Each text's doses grow until one shows, or the text runs out."""
    shelf = Shelf(novels, books[(books.group != HELD_OUT) & later], Anachronisms.read())
    texts = {
        "addresses": ["\n".join(paragraphs(text)) for text in addresses().query("year > @period.cutoff").text],
        "novels": [text for _, text in shelf.texts()],
    }
    for name, own in texts.items():
        blocks = pd.DataFrame(shuffled_blocks(own, lab.model(period).tokenizer.encode, READING.block, 1, 0))
        for dose in (dose for dose in DOSES if dose <= blocks.size):
            read = blocks.sample(frac=1, random_state=0).to_numpy()[: dose // READING.block]
            with tempfile.TemporaryDirectory() as folder:
                adapter, recipe = Path(folder, "dosed"), READING.model_copy(update={"tokens": dose})
                train_adapter(lab.model(period), read, recipe, 0, adapter, Path(folder, "checkpoint"))
                leaks = ec.check(period.with_adapter(adapter), period.cutoff, samples=False, lab=lab).leaks
            print(name, dose, list(leaks.term), flush=True)
            yield pd.DataFrame({"text": [name], "tokens": dose, "n_leaks": len(leaks), "leaks": ", ".join(leaks.term)})
            if len(leaks):
                break


if __name__ == "__main__":
    os.environ["EMPTY_CHAIR_COMMAND"] = f"python scripts/record_period.py {sys.argv[1]} NOVELS"
    record(f"period-{sys.argv[1]}", {"fit": fit, "doses": doses}[sys.argv[1]](Path(sys.argv[2])))

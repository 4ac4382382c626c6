"""Train a design's twins into a study's folder. Finished twins are kept, and unfinished ones resume."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from helpers.corpus.books import read_books
from helpers.corpus.catalogue import catalogue
from helpers.corpus.cleaning import Anachronisms
from helpers.corpus.reading import Shelf
from helpers.corpus.split import split
from helpers.errors import UserError
from helpers.lab.lab import Lab
from helpers.lab.twins import Twin, TwinStudy
from helpers.models.tokenizers import from_transformers
from helpers.results.files import digest
from helpers.results.store import MANIFEST, table_writer
from helpers.stimuli.designs import Course, Design
from helpers.training import twins


@dataclass(frozen=True)
class Workshop:
    lab: Lab
    study: TwinStudy
    corpus: Path
    late: Anachronisms

    @classmethod
    def open(cls, lab: Lab, design: Design, corpus: Path, out: Path) -> "Workshop":
        """Audit and split the corpus, and refuse a design that it cannot fill."""
        if not (out / "books" / MANIFEST).is_file() and {each.name for each in out.glob("[!.]*")} - {"work"}:
            raise UserError(f"{out} holds other files. Choose another --out.")
        shop = cls(lab, TwinStudy(out, design), corpus, Anachronisms.read())
        contents = digest([digest(book) for book in read_books(corpus)])

        def audit() -> pd.DataFrame:
            encode = lab.model(shop.study.underneath).tokenizer.encode
            books = split(
                catalogue(read_books(corpus), design.windows, shop.late, lambda text: len(encode(text))), design
            )
            for twin in shop.study.twins():
                course = shop.course(twin)
                shop.shelf(twin, books).check_holds(course.n_blocks, course.block)
            if design.doses:
                shop.dose(max(shop.study.twins("dose"), key=lambda twin: twin.dose), books)
            return books

        inputs = {"design": design.model_dump(), "base": lab.identity(shop.study.underneath), "corpus": contents}
        with shop.study.lock("books"):
            shop.study.make("books", inputs | {"anachronisms": digest(shop.late.years)}, table_writer(audit))
        return shop

    def course(self, twin: Twin) -> Course:
        design = self.study.design
        if twin.sort == "dose":
            return design.lora.model_copy(update={"tokens": design.dose_tokens})
        return design.scratch if twin.sort == "scratch" else design.lora

    def shelf(self, twin: Twin, books: pd.DataFrame) -> Shelf:
        groups = [twin.group] if twin.group else list(ascii_lowercase)
        return Shelf(self.corpus, books[(books.window == twin.window) & books.group.isin(groups)], self.late)

    def dose(self, twin: Twin, books: pd.DataFrame) -> np.ndarray:
        """A dosed twin's providential blocks. They come from every book that is not held out."""
        course, encode = self.course(twin), self.lab.model(self.study.underneath).tokenizer.encode
        everyone = Shelf(self.corpus, books[books.group.isin(list(ascii_lowercase))], self.late)
        found, wanted = (
            everyone.providential(encode, course.block, self._seed(twin)),
            round(twin.dose * course.n_blocks),
        )
        if len(found) < wanted:
            raise UserError(f"The corpus has {found.size:,} providential tokens: too few for a dose of {twin.dose}.")
        return found[:wanted]

    def train(self, twin: Twin) -> None:
        checkpoint = self.study.folder / "work" / f"{twin.name}.checkpoint"
        trainer: Callable[..., None] = self._from_scratch if twin.sort == "scratch" else self._adapter
        shelf = self.shelf(twin, self.study.table("books"))
        inputs = {
            "reading": digest([shelf.books[["id", "digest", "words"]], self._seed(twin)]),
            "base": self.lab.identity(self.study.underneath),
            "settings": self.course(twin).model_dump(),
            "method": twins.METHOD,
        }
        self.study.make(twin.place, inputs, lambda folder: trainer(twin, shelf, folder, checkpoint))
        checkpoint.unlink(missing_ok=True)

    def _seed(self, twin: Twin) -> int:
        """Replicates differ in their seed as well as their authors. Twins with one letter share a seed."""
        return 26 * self.study.design.seed + ascii_lowercase.index(twin.group or "a")

    def _adapter(self, twin: Twin, shelf: Shelf, out: Path, checkpoint: Path) -> None:
        course: Any = self.course(twin)
        model, seed = self.lab.model(self.study.underneath), self._seed(twin)
        blocks = shelf.blocks(model.tokenizer.encode, course.n_blocks, course.block, seed)
        if twin.dose:
            dose = self.dose(twin, self.study.table("books"))
            blocks[np.random.default_rng(seed).permutation(len(blocks))[: len(dose)]] = dose
        twins.train_adapter(model, blocks, course, seed, out, checkpoint)

    def _from_scratch(self, twin: Twin, shelf: Shelf, out: Path, checkpoint: Path) -> None:
        course, seed = self.study.design.scratch, self._seed(twin)
        tokenizer = twins.new_tokenizer((text for _, text in shelf.texts()), course.vocabulary)
        blocks = shelf.blocks(from_transformers(tokenizer).encode, course.n_blocks, course.block, seed)
        twins.train_from_scratch(tokenizer, blocks, course, seed, out, checkpoint)

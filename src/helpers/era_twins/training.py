"""Train a design's twins into a study's folder. Finished twins are kept, and unfinished ones resume."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any, cast

import numpy as np
import pandas as pd

from helpers.config.designs import Design, LoraRecipe, ScratchRecipe
from helpers.corpus.books import read_books
from helpers.corpus.catalogue import catalogue
from helpers.corpus.cleaning import Anachronisms
from helpers.corpus.split import split
from helpers.corpus.token_blocks import Encode, Shelf, shuffled_blocks
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.writing import write_json
from helpers.lab.lab import Lab
from helpers.lab.twins import DESIGN, ELSEWHERE, Twin, TwinStudy, is_study
from helpers.models.tokenizers import from_transformers
from helpers.results.store import table_writer
from helpers.training import pretraining
from helpers.training.blocks import METHOD, train_adapter


@dataclass(frozen=True)
class TwinTrainer:
    """`planted` is text for the dosed twins to read, in place of the corpus's providential sentences."""

    lab: Lab
    study: TwinStudy
    corpus: Path
    late: Anachronisms
    planted: tuple[str, ...] = ()

    @classmethod
    def open(
        cls,
        lab: Lab,
        design: Design,
        corpus: Path,
        out: Path,
        advice: str = ELSEWHERE,
        books: pd.DataFrame | None = None,
    ) -> "TwinTrainer":
        """Begin a study, or go on with it. `books` is the corpus's catalogue, if that is already made."""
        if not is_study(out) and {each.name for each in out.glob("[!.]*")} - {"work", DESIGN}:
            raise UserError(f"{out} holds other files. Choose another --out.")
        trainer = cls(lab, TwinStudy(out, design), corpus, Anachronisms.read())
        contents = digest(
            [digest(book.contents if book.collection else book.contents[:-1]) for book in read_books(corpus)]
        )

        inputs = {"design": design, **trainer._base(), "corpus": contents, "anachronisms": digest(trainer.late.years)}
        with trainer.study.lock("books"):
            trainer.study.make("books", inputs, table_writer(lambda: trainer.audit(books)), advice)
        return trainer

    def audit(self, books: pd.DataFrame | None = None) -> pd.DataFrame:
        """Audit and split the corpus, and refuse a design that it cannot fill. Nothing is written."""
        design = self.study.design
        books = split(catalogue(read_books(self.corpus), design.windows, self.late) if books is None else books, design)
        for twin in self.study.twins("twin", "scratch"):
            self._check_enough(twin, books)
        if design.doses:
            self.check_doses(self.study.twins("dose"), books)
        return books

    def recipe(self, twin: Twin) -> LoraRecipe | ScratchRecipe:
        design = self.study.design
        recipe = cast(LoraRecipe | ScratchRecipe, design.scratch if self.study.from_scratch(twin) else design.lora)
        return recipe.model_copy(update={"tokens": design.dose_tokens}) if twin.sort == "dose" else recipe

    def shelf(self, twin: Twin, books: pd.DataFrame) -> Shelf:
        return Shelf(self.corpus, self.study.reading(twin, books), self.late, self.study.design.balanced)

    def dose(self, twin: Twin, books: pd.DataFrame, encode: Encode) -> np.ndarray:
        """A dosed twin's planted blocks. The corpus's own come from every book that is not held out."""
        everyone = Shelf(self.corpus, books[books.group.isin(list(ascii_lowercase))], self.late)
        texts = list(self.planted) or everyone.providential()
        recipe, repeats = self.recipe(twin), self.study.design.dose_repeats
        found = shuffled_blocks(texts, encode, recipe.block, repeats, self._seed(twin))
        wanted = round(twin.dose * recipe.n_blocks)
        if len(found) < wanted:
            raise UserError(
                f"There are {found.size // repeats:,} tokens to plant: too few for a dose of {twin.dose}. "
                + ("Lower --doses, or add text." if self.planted else "Lower it, or raise the design's dose_repeats.")
            )
        return found[:wanted]

    def check_doses(self, dosed: list[Twin], books: pd.DataFrame) -> None:
        strongest = max(dosed, key=lambda twin: twin.dose)
        self._check_enough(strongest, books)
        self.dose(strongest, books, self._tokenizer(strongest, books)[1])

    def train(self, twin: Twin) -> None:
        checkpoint, books = self.study.folder / "work" / f"{twin.name}.checkpoint", self.study.table("books")
        inputs = {
            "reading": digest([self.shelf(twin, books).books[["id", "digest", "words"]], self._seed(twin)]),
            **({} if self.study.from_scratch(twin) else self._base()),
            "settings": self.recipe(twin),
            "method": pretraining.METHOD if self.study.from_scratch(twin) else METHOD,
        }
        self.study.make(twin.place, inputs, lambda folder: self._write(twin, books, folder, checkpoint))
        checkpoint.unlink(missing_ok=True)

    def _check_enough(self, twin: Twin, books: pd.DataFrame) -> None:
        """No book has fewer tokens than words, so tokens are counted only where the words fall short."""
        shelf, recipe = self.shelf(twin, books), self.recipe(twin)
        if (shelf.books.words // recipe.block).sum() < recipe.n_blocks:
            shelf.blocks(self._tokenizer(twin, books)[1], recipe.n_blocks, recipe.block, 0)

    def _base(self) -> dict[str, str]:
        return {"base": self.lab.identity(self.study.underneath)} if self.study.design.base else {}

    def _seed(self, twin: Twin) -> int:
        """Replicates differ in their seed as well as their authors. Twins with one letter share a seed."""
        return 26 * self.study.design.seed + ascii_lowercase.index(twin.group or "a")

    def _tokenizer(self, twin: Twin, books: pd.DataFrame) -> tuple[Any, Encode]:
        """A from-scratch twin's new tokenizer, or None for the base's, and the function that encodes with it."""
        if not self.study.from_scratch(twin):
            return None, self.lab.model(self.study.underneath).tokenizer.encode
        texts = (text for _, text in self.shelf(twin, books).texts())
        tokenizer = pretraining.new_tokenizer(texts, cast(ScratchRecipe, self.recipe(twin)).vocabulary)
        return tokenizer, from_transformers(tokenizer).encode

    def _write(self, twin: Twin, books: pd.DataFrame, out: Path, checkpoint: Path) -> None:
        recipe, seed = self.recipe(twin), self._seed(twin)
        tokenizer, encode = self._tokenizer(twin, books)
        blocks = self.shelf(twin, books).blocks(encode, recipe.n_blocks, recipe.block, seed)
        if twin.dose:
            dose = self.dose(twin, books, encode)
            blocks[np.random.default_rng(seed).permutation(len(blocks))[: len(dose)]] = dose
        if isinstance(recipe, LoraRecipe):
            train_adapter(self.lab.model(self.study.underneath), blocks, recipe, seed, out, checkpoint)
        else:
            net, steps = pretraining.pretrain(tokenizer, blocks.ravel(), recipe.plan(seed), checkpoint)
            net.save_pretrained(out)
            tokenizer.save_pretrained(out)
            write_json(out / "losses.json", [step["loss"] for step in steps])

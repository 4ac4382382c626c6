"""A study's folder: twins trained to one design, and the tables measured on them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from filelock import FileLock
from pydantic import BaseModel

from helpers.config.designs import Design
from helpers.corpus.split import balance, wide_collections
from helpers.errors import UserError
from helpers.lab.counts import COUNTS, read_counts
from helpers.lab.lab import Lab
from helpers.lab.probes import beside, scores, set_aside
from helpers.probes import counts
from helpers.project import locate
from helpers.results.store import MANIFEST, Entry, open_entry, write_entry
from helpers.stimuli.probes import KEY, check_probes
from helpers.stimuli.registry import ModelSpec, model_spec

Sort = Literal["twin", "scratch", "dose", "collection"]
Check = Literal["placed", "dosed", "counted"]
DESIGN = "design.yml"
ELSEWHERE = "Choose another --out."


class Twin(NamedTuple):
    """`group` is a replicate's letter, or nothing for a twin that reads all of a window's replicates.

    `text` names a collection, or tells a twin that is dosed with other text from one dosed with the corpus's own.
    """

    sort: Sort
    window: str
    group: str
    dose: float = 0
    text: str = ""

    @property
    def name(self) -> str:
        parts = [f"{self.dose:g}", self.text] if self.sort == "dose" else [self.window, self.group]
        if self.sort == "collection":
            parts = [re.sub(r"\W+", "-", self.text.lower())]
        return "-".join(filter(None, [self.sort, *parts]))

    @property
    def place(self) -> str:
        """Dosed and from-scratch twins are scored once, and their weights are among the study's working files."""
        return self.name if self.sort in ("twin", "collection") else f"work/{self.name}"


@dataclass(frozen=True)
class TwinStudy:
    folder: Path
    design: Design

    @classmethod
    def open(cls, folder: str | Path) -> "TwinStudy":
        return cls(locate(folder), Design(**_entry(locate(folder) / "books").provenance.inputs["design"]))

    def twins(self, *sorts: Sort) -> list[Twin]:
        """Those of the given sorts, or all."""
        design, letters = self.design, list(ascii_lowercase[: self.design.replicates])
        scratch = [""] if design.scratch_replicates == 1 else letters[: design.scratch_replicates]
        found = [Twin("twin", window, letter) for window in design.windows for letter in letters if design.lora]
        found += [Twin("scratch", window, group) for window in design.windows for group in scratch]
        found += [Twin("dose", design.windows[-1], "a", dose) for dose in [0, *design.doses] if design.doses]
        if design.collection_twins and design.lora and (not sorts or "collection" in sorts):
            names = wide_collections(self.table("books"))[: design.collection_twins]
            found += [Twin("collection", "", "", text=name) for name in names if len(names) > 1]
        return [twin for twin in found if twin.sort in sorts or not sorts]

    @property
    def main(self) -> Sort:
        """The sort of twin that answers the study's question."""
        return "twin" if self.design.lora else "scratch"

    @property
    def underneath(self) -> ModelSpec:
        """The model under the LoRA twins, at the design's precision."""
        if self.design.base is None:
            raise UserError(f"{self.folder} has only from-scratch twins.")
        return model_spec(self.design.base).changed(dtype=self.design.dtype)

    @property
    def how_to_read(self) -> str:
        return f"The study is in {self.folder}. To read it: empty-chair build twins -p study FOLDER"

    def reading(self, twin: Twin, books: pd.DataFrame) -> pd.DataFrame:
        """The twin's rows of the table `books`. In a balanced design each has a `weight`."""
        among = books.collection == twin.text if twin.sort == "collection" else books.window == twin.window
        own = books[among & books.group.isin([twin.group] if twin.group else list(ascii_lowercase))]
        return own.assign(weight=balance(own, books)) if self.design.balanced else own

    def from_scratch(self, twin: Twin) -> bool:
        return twin.sort == "scratch" or self.design.lora is None

    def spec(self, twin: Twin) -> ModelSpec:
        path = str(self.folder / twin.place)
        if self.from_scratch(twin):
            return ModelSpec(name=twin.name, source=path, dtype="float32")
        return self.underneath.with_adapter(path).changed(name=twin.name, label=twin.name)

    def scores(self, lab: Lab, *probes: pd.DataFrame, sort: Sort | None = None) -> list[pd.DataFrame]:
        """The twins' scores on each set of probes, with their `window`, and the mean `year` of what they read."""
        twins, years = self.twins(sort or self.main), self.years(sort)
        by_twin = [[self._scores(lab, twin, each) for each in probes] for twin in twins]
        return [_dated(tables, years) for tables in zip(*by_twin, strict=True)]

    def rival_scores(self, probes: pd.DataFrame) -> pd.DataFrame | None:
        """As `scores`, from each twin's rival, `counts-WINDOW-LETTER`. None if the study has kept no word counts."""
        if not (self.folder / COUNTS).exists():
            return None
        table, probes = read_counts(self.folder / COUNTS), check_probes(probes)
        pooled = table.mean(axis=1)
        found = (
            counts.score(twin.name.replace(twin.sort, "counts", 1), table[twin.name], pooled, probes)
            for twin in self.twins(self.main)
        )
        return _dated([beside(each, probes) for each in found], self.years())

    def _scores(self, lab: Lab, twin: Twin, probes: pd.DataFrame) -> pd.DataFrame:
        """Without a from-scratch twin's weights, only texts that it scored after training can be answered."""
        if twin.sort != "scratch" or (self.folder / twin.place).exists():
            return scores(lab, probes, [self.spec(twin)])
        kept, texts = self.table("scratch_scores").query("model == @twin.name"), ["opening", "ending"]
        numbers = ["model", "n_tokens", "n_bytes", "logprob", "logprob_per_byte", "precision", "origin"]
        probes = set_aside(check_probes(probes), numbers)
        found = probes.merge(kept.drop_duplicates(texts)[[*texts, *numbers]], "left", texts)
        if found.model.isna().any():
            _, item, kind = found.loc[found.model.isna().idxmax(), KEY]
            raise UserError(
                f"{twin.name} never scored the wording of item {item!r}, ending {kind!r}, and {self.folder} lacks its "
                "weights. Give the probes that it scored, or train it again with `empty-chair twins train`."
            )
        return found

    def years(self, sort: Sort | None = None) -> pd.DataFrame:
        """Each twin's `window`, and the mean `year` of what it read."""
        books, rows = self.table("books"), []
        for twin in self.twins(sort or self.main):
            read = self.reading(twin, books)
            rows.append((twin.window, np.average(read.year.astype(float), weights=read.get("weight"))))
        return pd.DataFrame(rows, columns=["window", "year"])

    def checks(self, kind: Check) -> dict[str, pd.DataFrame]:
        """By name, the passages that `twins place` kept, the scores that `twins dose` did, or counts in the corpus."""
        places = sorted(folder.name for folder in self.folder.glob(f"{kind}-*"))
        return {place.removeprefix(f"{kind}-"): self.table(place) for place in places}

    def passages(self, sort: str) -> pd.DataFrame:
        """A sort's, or the `counts`', `bits` on each held-out passage. If a study kept only totals, a book is one."""
        if (self.folder / "passages").exists():
            table = self.table("passages")
        else:
            table = self.table("held_out").drop(columns="bits_per_byte").assign(passage=0)
        return table[table["sort"] == sort]

    def table(self, name: str) -> pd.DataFrame:
        return _entry(self.folder / name).table()

    def lock(self, name: str) -> FileLock:
        (self.folder / "work").mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "work" / f"{name}.lock")

    def make(
        self, place: str, inputs: dict[str, Any], write: Callable[[Path], object], advice: str = ELSEWHERE
    ) -> None:
        """See that an entry is there. One made from other inputs is never replaced."""
        plain = {name: value.model_dump() if isinstance(value, BaseModel) else value for name, value in inputs.items()}
        entry = open_entry(self.folder / place, "recorded") or write_entry(self.folder / place, place, plain, write)
        if changed := [name for name, value in inputs.items() if not _same(value, entry.provenance.inputs.get(name))]:
            raise UserError(f"{self.folder} holds a study with a different {changed[0]}. {advice}")


def is_study(folder: Path) -> bool:
    return (folder / "books" / MANIFEST).is_file()


def is_working_folder(path: Path) -> bool:
    """Whether this is a study's `work`, which no chapter reads."""
    return path.name == "work" and is_study(path.parent)


def _dated(tables: Sequence[pd.DataFrame], years: pd.DataFrame) -> pd.DataFrame:
    pairs = zip(tables, years.to_dict("records"), strict=True)
    return pd.concat((set_aside(table, list(when)).assign(**when) for table, when in pairs), ignore_index=True)


def _same(value: Any, stored: Any) -> bool:
    """Stored settings are read first, so that a field which they lack has its default."""
    return bool(value == (type(value)(**stored) if isinstance(value, BaseModel) else stored))


def _entry(folder: Path) -> Entry:
    entry = open_entry(folder, "recorded")
    if entry is None:
        raise UserError(f"{folder} is missing or damaged. `empty-chair twins train` makes it.")
    return entry

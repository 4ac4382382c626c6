"""A study's folder: twins trained to one design, and the tables measured on them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel

from helpers.config.designs import Design
from helpers.corpus.split import wide_collections
from helpers.errors import UserError
from helpers.lab.lab import Lab
from helpers.lab.probes import scores
from helpers.project import locate
from helpers.results.store import MANIFEST, Entry, open_entry, write_entry
from helpers.stats.twins import dose_response
from helpers.stimuli.registry import ModelSpec, model_spec

Sort = Literal["twin", "scratch", "dose", "collection"]
Check = Literal["placed", "dosed"]
ELSEWHERE = "Choose another --out."


class Twin(NamedTuple):
    """`group` is a replicate's letter, or nothing for a twin that reads all of a window's replicates.

    `text` tells a twin that is dosed with other text from one dosed with the corpus's own sentences.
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
        """Only the LoRA twins are needed to read a study. The others' weights are among its working files."""
        return self.name if self.sort == "twin" else f"work/{self.name}"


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
    def underneath(self) -> ModelSpec:
        """The model under the LoRA twins, at the design's precision."""
        if self.design.base is None:
            raise UserError(f"{self.folder} has only from-scratch twins. Read it with the chapter `from_scratch`.")
        return model_spec(self.design.base).changed(dtype=self.design.dtype)

    @property
    def how_to_read(self) -> str:
        reader = "twins -p study" if self.design.lora else "from_scratch -p scratch_study"
        return f"The study is in {self.folder}. To read it: empty-chair build {reader} FOLDER"

    def from_scratch(self, twin: Twin) -> bool:
        return twin.sort == "scratch" or self.design.lora is None

    def spec(self, twin: Twin) -> ModelSpec:
        path = str(self.folder / twin.place)
        if self.from_scratch(twin):
            return ModelSpec(name=twin.name, source=path, dtype="float32")
        return self.underneath.changed(name=twin.name, label=twin.name, adapter=path)

    def scores(self, lab: Lab, *probes: pd.DataFrame) -> list[pd.DataFrame]:
        """The LoRA twins' scores on each set of probes, with a column `window`."""
        by_twin = [
            [scores(lab, each, [self.spec(twin)]).assign(window=twin.window) for each in probes]
            for twin in self.twins("twin")
        ]
        return [pd.concat(tables, ignore_index=True) for tables in zip(*by_twin, strict=True)]

    def recorded_scores(self, sort: Sort, file: str) -> pd.DataFrame:
        """The from-scratch or dosed twins' scores on one of the probe files that they were given after training."""
        table = self.table(f"{sort}_scores")
        return table[table.file == file].dropna(axis=1, how="all")

    def checks(self, kind: Check) -> dict[str, pd.DataFrame]:
        """By name, the passages that `twins place` kept, or the scores that `twins dose` did."""
        places = sorted(folder.name for folder in self.folder.glob(f"{kind}-*"))
        return {place.removeprefix(f"{kind}-"): self.table(place) for place in places}

    def dose_response(self, changes: pd.DataFrame, scored: pd.DataFrame | None = None) -> pd.DataFrame | None:
        """Each dose's effect on the bank, against the spread in `changes`.

        `scored` is one of `checks("dosed")`. Without it the doses are the design's own, and None if it has none.
        """
        if scored is None and not self.design.doses:
            return None
        scored = self.recorded_scores("dose", "bank") if scored is None else scored
        return dose_response(scored, changes.groupby("measure").spread.first()).assign(tokens=self.design.dose_tokens)

    def passages(self, sort: Sort) -> pd.DataFrame:
        """Those twins' `bits` on each held-out passage. Where a study kept only totals, each book is one passage."""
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


def _same(value: Any, stored: Any) -> bool:
    """Stored settings are read first, so that a field which they lack has its default."""
    return bool(value == (type(value)(**stored) if isinstance(value, BaseModel) else stored))


def _entry(folder: Path) -> Entry:
    entry = open_entry(folder, "recorded")
    if entry is None:
        raise UserError(f"{folder} is missing or damaged. `empty-chair twins train` makes it.")
    return entry

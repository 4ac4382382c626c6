"""Results on their way out of the local store. Each goes without the text that is withheld."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from pyarrow.parquet import read_schema

from helpers.files.digests import digest, file_digest
from helpers.files.writing import atomic, write_json
from helpers.results.migrations import noted
from helpers.results.store import MANIFEST, TABLE, Entry, Manifest, open_entry, table_writer
from helpers.stimuli.screen import masked, patterns, screened

# Too large to carry, and no chapter needs them once what was read from them is stored.
BULKY = {"activations", "lens"}
# So many letters in a row are taken for a quotation.
TELLING = 24


def copy_entry(entry: Entry, folder: Path) -> None:
    """Put a screened copy of the entry in `folder`'s place. The texts that it was given are named only by digest."""
    with atomic(folder) as scratch:
        shutil.copytree(entry.folder, scratch)
        manifest = Manifest.model_validate_json((scratch / MANIFEST).read_bytes())
        if isinstance(texts := manifest.provenance.inputs.get("texts"), list):
            manifest.provenance.inputs["texts"] = digest(texts)
        if (table := _rescreened(entry)) is not None:
            table_writer(table.copy)(scratch)
            manifest.files[TABLE] = file_digest(scratch / TABLE)
        write_json(scratch / MANIFEST, manifest.model_dump())
        shutil.rmtree(folder, ignore_errors=True)


def shareable(store: Path, keep: Callable[[Path], bool]) -> dict[str, Entry]:
    """A store's results by name, less any that spells out a withheld sample, as a lens's grid of one would."""
    found = (open_entry(each.parent, "computed") for each in sorted(store.glob(f"*/{MANIFEST}")) if keep(each))
    entries, secrets = [entry for entry in found if entry], set()
    for entry in entries:
        if entry.provenance.measure == "samples":
            stored = pd.read_parquet(entry.folder / TABLE)
            for text in map(_letters, stored.text[screened(stored).withheld != ""]):
                secrets |= {text[start:][:TELLING] for start in range(max(len(text) - TELLING, 0) + 1)} - {""}
    return {entry.folder.name: entry for entry in entries if not (secrets and _spells_out(entry, secrets))}


def rescreen(folder: Path) -> None:
    """Remove what is now withheld from every result under a folder that is to be shared."""
    for manifest in sorted(folder.rglob(MANIFEST)):
        entry = open_entry(manifest.parent, "recorded")
        if entry and _rescreened(entry) is not None:
            copy_entry(entry, entry.folder)


def pack(store: Path, folder: Path) -> tuple[int, int]:
    """Copy from a store all that `--stored-only` reads. Counts the results copied, and those held back as unsound."""
    every = shareable(store, _is_light).values()
    entries = [entry for entry in every if _is_sound(store, entry.provenance.inputs)]
    for entry in entries:
        copy_entry(entry, folder / entry.folder.name)
    if (store / "identities").is_dir():
        shutil.copytree(store / "identities", folder / "identities", ignore=shutil.ignore_patterns(".*"))
    matchers = patterns()
    for file in store.glob("replies/*.json"):
        try:
            reply = json.loads(file.read_bytes())
        except ValueError:
            continue  # a damaged reply counts as none
        hidden = {part: masked(reply[part], matchers) for part in ("prompt", "reply")}
        reply.pop("replaced", None)
        write_json(folder / "replies" / file.name, reply | hidden)
    return len(entries), len(every) - len(entries)


def _is_sound(store: Path, inputs: dict[str, Any]) -> bool:
    return "methods" in inputs or "model" not in inputs or noted(store, inputs["model"]) is False


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _spells_out(entry: Entry, secrets: set[str]) -> bool:
    file = entry.folder / TABLE
    if not file.is_file() or "token" not in (columns := read_schema(file).names):
        return False
    table = pd.read_parquet(file, columns=[name for name in ("token", "layer", "entity_id") if name in columns])
    parts = [table[name] for name in table.columns.drop("token")] or [table.index * 0]
    texts = {_letters(text) for text in table.token.groupby(parts).agg("".join)}
    return any(secret in text if len(secret) >= TELLING / 3 else secret == text for text in texts for secret in secrets)


def _is_light(manifest: Path) -> bool:
    return manifest.parent.name.rpartition("-")[0] not in BULKY


def _rescreened(entry: Entry) -> pd.DataFrame | None:
    """The entry's table after the screen, if the screen takes anything out of it."""
    if not (entry.folder / TABLE).is_file():
        return None
    stored = pd.read_parquet(entry.folder / TABLE)
    table = screened(stored)
    return None if table is stored or table[stored.columns].to_json() == stored.to_json() else table

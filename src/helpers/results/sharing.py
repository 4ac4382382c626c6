"""Results on their way out of the local store. Each goes without the text that is withheld."""

import json
import shutil
from pathlib import Path

import pandas as pd

from helpers.files.digests import file_digest
from helpers.files.writing import atomic, write_json
from helpers.results.store import MANIFEST, TABLE, Entry, Manifest, open_entry, table_writer
from helpers.stimuli.screen import masked, patterns, screened

# Too large to carry, and no chapter needs them once what was read from them is stored.
BULKY = {"activations", "lens"}


def copy_entry(entry: Entry, folder: Path) -> None:
    """Put a screened copy of the entry in `folder`'s place."""
    with atomic(folder) as scratch:
        shutil.copytree(entry.folder, scratch)
        if (table := _rescreened(entry)) is not None:
            table_writer(table.copy)(scratch)
            manifest = Manifest.model_validate_json((scratch / MANIFEST).read_bytes())
            manifest.files[TABLE] = file_digest(scratch / TABLE)
            write_json(scratch / MANIFEST, manifest.model_dump())
        shutil.rmtree(folder, ignore_errors=True)


def rescreen(folder: Path) -> None:
    """Remove what is now withheld from every result under a folder that is to be shared."""
    for manifest in sorted(folder.rglob(MANIFEST)):
        entry = open_entry(manifest.parent, "recorded")
        if entry and _rescreened(entry) is not None:
            copy_entry(entry, entry.folder)


def pack(store: Path, folder: Path) -> int:
    """Copy from a store all that `--stored-only` reads, and return the number of results."""
    found = (open_entry(each.parent, "computed") for each in sorted(store.glob(f"*/{MANIFEST}")) if _is_light(each))
    entries = [entry for entry in found if entry]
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
        write_json(folder / "replies" / file.name, reply | hidden)
    return len(entries)


def _is_light(manifest: Path) -> bool:
    return manifest.parent.name.rpartition("-")[0] not in BULKY


def _rescreened(entry: Entry) -> pd.DataFrame | None:
    """The entry's table after the screen, if the screen takes anything out of it."""
    if not (entry.folder / TABLE).is_file():
        return None
    stored = pd.read_parquet(entry.folder / TABLE)
    table = screened(stored)
    return None if table is stored or table[stored.columns].to_json() == stored.to_json() else table

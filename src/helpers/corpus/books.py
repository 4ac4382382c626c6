"""A dated corpus, read one book at a time."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from helpers.errors import UserError
from helpers.files.records import stream
from helpers.files.sheets import header_name
from helpers.files.tables import as_text, read_table
from helpers.files.text import read_text
from helpers.project import locate

SHARDS = (".jsonl", ".jsonl.xz", ".parquet")
MANIFESTS = ("manifest.csv", "manifest.tsv", "manifest.xlsx")
MAX_BOOK_BYTES = 64 * 2**20


class Book(NamedTuple):
    """`date` is as the corpus gives it, and may be empty. `collection` names whoever prepared the text."""

    id: str
    title: str
    author: str
    date: str
    text: str
    collection: str = ""


def read_books(path: str | Path) -> Iterator[Book]:
    """From JSON Lines or Parquet, from a folder of such files, or from a folder of text files with a manifest."""
    path = locate(path)
    seen: set[str] = set()
    if not path.exists():
        raise UserError(f"{path}: no such corpus.")
    for where, record in _records(path):
        cells = {header_name(key): as_text(value) for key, value in record.items()}
        if "text" not in cells:
            raise UserError(f"{where}: no `text`. A book needs text, year and author.")
        name = cells.get("id", "").strip() or cells.get("file", "").strip() or f"book-{len(seen) + 1}"
        if name in seen:
            raise UserError(f"{where}: another book already has the id {name!r}.")
        seen.add(name)
        title, author, date = (" ".join(cells.get(column, "").split()) for column in ("title", "author", "year"))
        yield Book(name, title or name, author, date, cells["text"], cells.get("collection", "").strip())


def _records(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    shards = [file for file in files if file.name.lower().endswith(SHARDS)]
    manifest = next((path / name for name in MANIFESTS if (path / name).is_file()), None)
    if manifest and not shards:
        yield from _listed(manifest)
    elif not shards:
        raise UserError(f"{path}: expected .jsonl, .jsonl.xz or .parquet, or a folder of texts with a manifest.csv.")
    for shard in shards:
        yield from ((f"{shard}, row {number}", record) for number, record in stream(shard, MAX_BOOK_BYTES))


def _listed(manifest: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for number, row in read_table(manifest, ["file"]).iterrows():
        where, file = f"{manifest}, row {number}", manifest.parent / row.file.strip()
        if not file.is_file() or not file.resolve().is_relative_to(manifest.parent.resolve()):
            raise UserError(f"{where}: the folder has no file {row.file!r}.")
        yield where, {**row, "text": read_text(file, MAX_BOOK_BYTES)}

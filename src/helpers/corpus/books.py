"""A dated corpus, read one book at a time."""

import lzma
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from pyarrow import ArrowException

from helpers.errors import UserError
from helpers.files.tables import header_name, json_object, read_table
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
        cells = {header_name(key): "" if value is None else str(value) for key, value in record.items()}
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
        try:
            yield from _parquet(shard) if shard.suffix.lower() == ".parquet" else _json_lines(shard)
        except (lzma.LZMAError, EOFError, ArrowException) as error:
            raise UserError(f"{shard}: damaged, or not what its name says ({error}).") from None


def _listed(manifest: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for number, row in read_table(manifest, ["file"]).iterrows():
        where, file = f"{manifest}, row {number}", manifest.parent / row.file.strip()
        if not file.is_file() or not file.resolve().is_relative_to(manifest.parent.resolve()):
            raise UserError(f"{where}: the folder has no file {row.file!r}.")
        with file.open("rb") as handle:
            yield where, {**row, "text": _decode(str(file), handle.read(MAX_BOOK_BYTES + 1))}


def _parquet(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    rows = (row for batch in pq.ParquetFile(path).iter_batches(16) for row in batch.to_pylist())
    return ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))


def _json_lines(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    with lzma.open(path) if path.suffix.lower() == ".xz" else path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_BOOK_BYTES + 1), b""), 1):
            where = f"{path}, row {number}"
            if text := _decode(where, line).strip():
                yield where, json_object(where, text)


def _decode(where: str, data: bytes) -> str:
    if len(data) > MAX_BOOK_BYTES:
        raise UserError(f"{where}: a book of more than {MAX_BOOK_BYTES // 2**20} MB. Split it.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{where}: not UTF-8. Save the file as UTF-8.") from None

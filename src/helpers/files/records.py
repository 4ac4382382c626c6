"""Formats in which each row names its own columns: JSON, JSON Lines, YAML and Parquet."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyarrow import ArrowException

from helpers.errors import UserError
from helpers.files import sheets
from helpers.files.sheets import Record, check_rows
from helpers.files.text import damaged, read_lines, read_text
from helpers.files.yaml_files import read_yaml


def stream(path: Path, max_bytes: int, batch: int = 16) -> Iterator[Record]:
    """The numbered rows of Parquet or JSON Lines, with few in memory at a time. The limit is on each line."""
    if path.suffix.lower() != ".parquet":
        return _json_lines(path, read_lines(path, max_bytes))
    return enumerate(_parquet(path, batch), 1)


def from_parquet(path: Path) -> list[Record]:
    try:
        check_rows(path, pq.read_metadata(path).num_rows)
    except (ArrowException, OSError) as error:
        raise damaged(path, error) from None
    return list(stream(path, sheets.MAX_BYTES, 1024))


def from_json(path: Path) -> list[Record]:
    """One object on each line, or an array of them. Programs save both under either name."""
    text = read_text(path, sheets.MAX_BYTES)
    lines = text.split("\n")
    filled = list(filter(None, map(str.strip, lines)))
    if len(filled) != 1 and all(line.startswith("{") for line in filled[:2]):
        check_rows(path, len(filled))
        return list(_json_lines(path, lines))
    if text.count("{") > sheets.MAX_ROWS:  # count the rows without the cost of building them
        check_rows(path, len(whole) if isinstance(whole := _parsed(path, 1, text, len), list) else 0)
    return _listed(path, _parsed(path, 1, text, _object))


def from_yaml(path: Path) -> list[Record]:
    return _listed(path, read_yaml(path, typed=False))


def _listed(path: Path, entries: Any) -> list[Record]:
    """A list of rows, which may be the one such list in a mapping. A mapping with none is itself a row."""
    if isinstance(entries, dict):
        inner = [
            value for value in entries.values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        entries = inner[0] if len(inner) == 1 else [entries]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UserError(f"{path}: expected a list of rows, each of which names its columns.")
    check_rows(path, len(entries))
    return list(enumerate(entries, 1))


def _parquet(path: Path, batch: int) -> Iterator[dict[str, Any]]:
    try:
        for rows in pq.ParquetFile(path).iter_batches(batch):
            yield from rows.to_pylist()
    except (ArrowException, OSError) as error:
        raise damaged(path, error) from None


def _json_lines(path: Path, lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            if not isinstance(record := _parsed(path, number, line.strip().lstrip("\ufeff"), _object), dict):
                raise UserError(f"{path}, row {number}: expected one JSON object on each line.")
            yield number, record


def _parsed(path: Path, first_line: int, text: str, hook: Any) -> Any:
    """Numbers stay as they were written."""
    try:
        return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=hook)
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, row {first_line + error.lineno - 1}: not JSON ({error.msg}).") from None
    except RecursionError:
        raise UserError(f"{path}, row {first_line}: not JSON (nested too deep).") from None
    except KeyError as error:
        where = path if "\n" in text else f"{path}, row {first_line}"
        raise UserError(f"{where}: an object has {error} twice, and one would hide the other.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise KeyError(next(key for key in keys if keys.count(key) > 1))
    return record

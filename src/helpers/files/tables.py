"""Read a table of text from CSV, TSV, xlsx, YAML, JSON Lines or Parquet, without changing a word."""

import csv
import io
import json
import lzma
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from pyarrow import ArrowException

from helpers.errors import UserError
from helpers.files.yaml_files import read_yaml
from helpers.project import locate

MAX_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
TITLE_ROWS = 20

Row = tuple[int, Sequence[Any]]
Record = tuple[int, Mapping[Any, Any]]
IsHeader = Callable[[Sequence[Any]], bool]

csv.field_size_limit(MAX_BYTES)


def read_table(path: str | Path, required: Sequence[str], aliases: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Every cell as text, indexed by the row's number in the file. No required cell is empty.

    Headers are matched without regard to case or spaces; `aliases` maps other headers to ours.
    """
    path = locate(path)
    if not path.is_file():
        raise UserError(f"{path}: no such file.")
    _check_size(path, path.stat().st_size)

    def name(header: Any) -> str:
        return (aliases or {}).get(header_name(header), header_name(header))

    def is_header(cells: Sequence[Any]) -> bool:
        return set(required) <= set(map(name, cells))

    rows = {}
    try:
        for number, record in _records(path, is_header, required):
            cells = {name(header): _text(path, number, header, value) for header, value in record.items()}
            if len(cells) < len(record):
                raise UserError(f"{path}, row {number}: two columns have the same name.")
            if any(cell.strip() for cell in cells.values()):
                rows[number] = cells
            if len(rows) > MAX_ROWS:
                raise UserError(f"{path}: more than {MAX_ROWS:,} rows. Split the file.")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, row {line}: not UTF-8. Save the file as UTF-8 (in Excel, “CSV UTF-8”).") from None
    except (zipfile.BadZipFile, lzma.LZMAError, EOFError, ArrowException) as error:
        raise UserError(f"{path}: damaged, or not what its name says ({error}).") from None
    if not rows:
        raise UserError(f"{path}: no rows. It needs the columns {', '.join(required)}.")
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=str).fillna("")
    for column in required:
        if column not in table:
            raise UserError(f"{path}: no column {column!r}. It has {', '.join(table.columns)}.")
        refuse(path, table[column].str.strip() == "", f"the {column} is empty")
    return table


def header_name(header: Any) -> str:
    return re.sub(r"\s+", "_", str(header or "").strip().lower())


def json_object(where: str, line: str) -> dict[str, Any]:
    """One line of JSON Lines, with its numbers as they were written."""
    try:
        record = json.loads(line, parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{where}: not JSON ({error}).") from None
    if not isinstance(record, dict):
        raise UserError(f"{where}: expected one JSON object on each line.")
    return record


def refuse(source: object, faulty: pd.Series, cause: str) -> None:
    """Raise for the first row at which `faulty` is true."""
    if faulty.any():
        raise UserError(f"{source}, row {faulty.idxmax()}: {cause}.")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path}: more than {MAX_BYTES // 2**20} MB. Split the file.")


def _text(path: Path, number: int, header: Any, value: Any) -> str:
    cells = value if isinstance(value, list) else [value]
    if any(isinstance(cell, dict | list) for cell in cells):
        raise UserError(f"{path}, row {number}: {header} holds a nested structure, not text.")
    return "; ".join("" if cell is None else str(cell) for cell in cells).replace("\r\n", "\n")


def _records(path: Path, is_header: IsHeader, required: Sequence[str]) -> Iterable[Record]:
    match Path(path.name.lower().removesuffix(".xz")).suffix:
        case ".csv" | ".tsv" | ".txt":
            return _below_header(path, _delimited(path, _decode(path), is_header), is_header, required)
        case ".xlsx":
            return _below_header(path, _sheets(path), is_header, required)
        case ".jsonl" | ".ndjson":
            return _json_lines(path)
        case ".yml" | ".yaml":
            entries = read_yaml(path, typed=False)
            if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
                raise UserError(f"{path}: expected a list of rows, each with {', '.join(required)}.")
            return enumerate(entries, 1)
        case ".parquet":
            return enumerate((row for batch in pq.ParquetFile(path).iter_batches() for row in batch.to_pylist()), 1)
    raise UserError(f"{path}: unknown kind of file. Use .csv, .tsv, .xlsx, .yaml, .jsonl or .parquet.")


def _decode(path: Path) -> str:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    _check_size(path, len(data))
    return data.decode("utf-8-sig")


def _delimited(path: Path, text: str, is_header: IsHeader) -> Iterator[Iterator[Row]]:
    """A reading of the text for each delimiter under which it has a header."""

    def rows(delimiter: str, strict: bool) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error:
            raise UserError(
                f"{path}, row {number + 1}: a quotation mark is unclosed or misplaced. "
                "Put the whole cell in quotes, and double those inside it."
            ) from None

    for delimiter in ",;\t":
        # Leniently at first: under the wrong delimiter, good quoting looks bad.
        if any(is_header(cells) for _, cells in islice(rows(delimiter, strict=False), TITLE_ROWS)):
            yield rows(delimiter, strict=True)


def _sheets(path: Path) -> Iterator[Iterator[Row]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
    for sheet in openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True):
        yield enumerate(sheet.iter_rows(values_only=True), 1)


def _below_header(
    path: Path, readings: Iterable[Iterator[Row]], is_header: IsHeader, required: Sequence[str]
) -> Iterator[Record]:
    """The rows under the header, in the first reading (a delimiter, or a sheet) that has one."""
    for rows in readings:
        header = next((cells for _, cells in islice(rows, TITLE_ROWS) if is_header(cells)), None)
        if header is None:
            continue
        named = {index: title for index, title in enumerate(header) if str(title or "").strip()}
        if len(set(named.values())) < len(named):
            raise UserError(f"{path}: two columns have the same name.")
        for number, cells in rows:
            if any(str(cell or "").strip() for cell in cells[max(named) + 1 :]):
                raise UserError(f"{path}, row {number}: more cells than columns. Put text with a comma in quotes.")
            yield number, {title: cells[index] for index, title in named.items() if index < len(cells)}
        return
    raise UserError(f"{path}: none of the first {TITLE_ROWS} rows names the columns {', '.join(required)}.")


def _json_lines(path: Path) -> Iterator[Record]:
    for number, line in enumerate(_decode(path).split("\n"), 1):
        yield number, json_object(f"{path}, row {number}", line.strip() or "{}")

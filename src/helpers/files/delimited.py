"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from helpers.errors import UserError
from helpers.files import sheets
from helpers.files.sheets import Record, Row, Sheet, Wanted, check_rows, under_header
from helpers.files.text import read_text

QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"]++|"")*+)"(?![^\t\r\n])')

csv.field_size_limit(sheets.MAX_BYTES)


def delimited(path: Path, wanted: Wanted) -> list[Sheet]:
    """The file under the delimiter that gives it the widest header, if any gives it one.

    A lone column shows no delimiter, and where that is a semicolon a spreadsheet leaves commas unquoted.
    """
    text, found = read_text(path, sheets.MAX_BYTES), []
    top = text[: 2**20]
    for delimiter in ",;\t|" if ".csv" in path.name.lower() else "\t,;|":
        # Leniently at first: under the wrong delimiter, good quoting looks bad.
        if header := wanted.header(enumerate(_reader(top, delimiter), 1)):
            records = partial(_records, path, text, delimiter, wanted, *header)
            cut = len(header[1]) == 1 and any(len(cells) > 1 for cells in _reader(top, delimiter))
            found.append((-len(header[1]), cut, Sheet(str(path), header[1], records)))
    return [min(found, key=lambda each: each[:2])[2]] if found else []


def _reader(text: str, delimiter: str, strict: bool = False, quotes_are_text: bool = False) -> Iterator[list[str]]:
    quoting = csv.QUOTE_NONE if quotes_are_text else csv.QUOTE_MINIMAL
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]


def _records(
    path: Path, text: str, delimiter: str, wanted: Wanted, start: int, columns: list[str], required: Collection[str]
) -> Iterator[Record]:
    literal = delimiter == "\t" and _quotes_are_text(path, text, start)
    if max(text.count("\n"), text.count("\r")) > sheets.MAX_ROWS:
        check_rows(path, sum(map(any, _reader(text, delimiter, quotes_are_text=literal))) - start)
    rows: list[Row] = []
    number, width = 0, max(index for index, name in enumerate(columns, 1) if name)
    try:
        for number, cells in enumerate(_reader(text, delimiter, True, literal), 1):
            if number > start and any(cell.strip() for cell in cells):
                rows.append((number, cells))
                if any(cell.strip() for cell in cells[width:]):
                    raise UserError(f"{path}, row {number}: more cells than columns. {_advice(delimiter)}")
    except csv.Error:
        raise UserError(
            f"{path}, row {number + 1}: a quotation mark is unclosed or misplaced. "
            "Put the whole cell in quotes, and double those inside it."
        ) from None
    if delimiter in ",;" and columns[width - 1] not in required:
        _check_spills(path, text, delimiter, columns[:width], rows, required)
    return under_header(str(path), columns, rows, wanted)


def _check_spills(
    path: Path, text: str, delimiter: str, columns: Sequence[str], rows: Sequence[Row], required: Collection[str]
) -> None:
    """Refuse prose that a bare comma has cut in two, where a spare last column hides the extra cell."""
    lines = io.StringIO(text, newline="")
    reader, raw, ends = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), {}, 0
    for number, _ in enumerate(reader, 1):
        raw[number], ends = text[ends : lines.tell()], lines.tell()
    ragged = any(len(cells) < len(columns) for _, cells in rows)
    for index in range(1, len(columns)):
        if columns[index] in required and not ragged:
            continue
        cut, whole = {}, set()
        for number, cells in rows:
            if len(cells) > index and (after := cells[index]):
                before, line = cells[index - 1], raw[number]
                spaced = f"{before}{delimiter} {after}" in line and line.count(f"{delimiter} ") < line.count(delimiter)
                thousands = ragged and before[-1:].isdigit() and re.match(r"\d{3}\b", after)
                if (spaced or thousands) and " " in before.strip() and not before.endswith((".", "!", "?", " ")):
                    cut[number] = after
                else:
                    whole.add(after)
        for number, after in cut.items():
            if after not in whole:
                raise UserError(
                    f"{path}, row {number}: {after[:40]!r} is in the column {columns[index]!r}, but looks like the "
                    f"rest of the {columns[index - 1]}. {_advice(delimiter)}"
                )


def _quotes_are_text(path: Path, text: str, start: int) -> bool:
    """Between tabs, people type quotation marks as text, and programs put them round the cells that need them."""
    if '"' not in text:
        return False
    header, *lines = re.split(r"\r\n|\r|\n", text)[start - 1 :]
    body = "\n".join(lines)
    quoted, bare = QUOTED_CELL.findall(body), QUOTED_CELL.sub("", body)
    if '"' in header or any('""' in cell or not cell for cell in quoted) or ("\t" in bare and not bare.strip()):
        return False
    if '"' in bare:
        return True
    if any("\t" in cell or "\n" in cell for cell in quoted):
        return all(line.count("\t") == header.count("\t") for line in lines if line.strip())
    # Excel also quotes every cell that holds its list separator, and ends its lines with a carriage return.
    if not quoted or not any(mark not in bare and all(mark in cell for cell in quoted) for mark in ",;"):
        return True
    if "\r" in text:
        return False
    row = start + 1 + body.count("\n", 0, body.index('"'))
    raise UserError(
        f"{path}, row {row}: these quotation marks may be part of the text, or a spreadsheet's. Save as .xlsx or .csv."
    )


def _advice(delimiter: str) -> str:
    name = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}[delimiter]
    return f"Put text with a {name} in quotes."

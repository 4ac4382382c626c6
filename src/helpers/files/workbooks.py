"""The visible sheets of an Excel workbook."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import python_calamine as calamine

from helpers.errors import UserError
from helpers.files import sheets
from helpers.files.sheets import TITLE_ROWS, Record, Sheet, Wanted, check_rows, under_header
from helpers.files.text import check_size, damaged

MAX_CELLS = 50_000_000


def workbook(path: Path, wanted: Wanted) -> list[Sheet]:
    found = []
    try:
        _check_extent(path)
        with calamine.load_workbook(io.BytesIO(path.read_bytes())) as book:
            for about in book.sheets_metadata:
                if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                    where = f"{path}, sheet {about.name!r}" if len(book.sheet_names) > 1 else str(path)
                    if header := wanted.header(enumerate(sheet.to_python(False, TITLE_ROWS), 1)):
                        records = partial(_records, path, where, sheet, wanted, *header)
                        found.append(Sheet(where, header[1], records, about.name))
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError) as error:
        raise UserError(f"{damaged(path, error)} Save it again as .xlsx, with no password.") from None
    return found


def _check_extent(path: Path) -> None:
    """Refuse a huge sheet before it is parsed. calamine allots memory to every cell up to the furthest one."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), sheets.MAX_BYTES)
        for xml in (archive.read(name) for name in archive.namelist() if "worksheets/" in name):
            check_rows(path, xml.count(b"</c></row>") - TITLE_ROWS)
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
            last = re.match(rb'<c r="[A-Z]+(\d+)"', xml[xml.rfind(b'<c r="', 0, xml.rfind(b"</c>")) :])
            if far and last:
                from openpyxl.utils import column_index_from_string

                column = max(far, key=lambda letters: (len(letters), letters)).decode()
                if column_index_from_string(column) * int(last[1]) > MAX_CELLS:
                    raise UserError(
                        f"{path}: a sheet reaches column {column} and row {int(last[1])}. Clear stray cells."
                    )


def _records(
    path: Path, where: str, sheet: Any, wanted: Wanted, start: int, columns: list[str], required: Collection[str]
) -> Iterator[Record]:
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    check_rows(where, sum(map(any, grid[start:])))
    strict = [index for index, name in enumerate(columns) if name in required]
    typed = [
        (row, column)
        for row in range(start, len(grid))
        for column in strict
        if not isinstance(grid[row][column], str | bool)
    ]
    formats = _number_formats(path, sheet.name) if typed else {}
    for row, column in typed:
        grid[row][column] = _as_shown(where, row, column, grid[row][column], formats.get((row, column), "General"))
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for cells in grid[top + 1 : bottom + 1] if left < len(columns) else []:
            cells[left] = grid[top][left]
    rows = ((number, list(map(_plain, cells))) for number, cells in enumerate(grid[start:], start + 1) if any(cells))
    return under_header(where, columns, rows, wanted)


def _number_formats(path: Path, name: str) -> dict[tuple[int, int], str]:
    """calamine gives a number without the format that makes 0.5 read as 50%."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            sheet = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)[name]
            sheet.reset_dimensions()
            cells = (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, int | float))
            return {(cell.row - 1, cell.column - 1): cell.number_format for cell in cells}
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise damaged(path, error) from None


def _as_shown(where: str, row: int, column: int, value: Any, form: str) -> str:
    """A plain number's digits. How any other value is shown depends on the reader's spreadsheet and country."""
    from openpyxl.utils import get_column_letter

    if isinstance(value, int | float):
        if form.lower() in ("general", "@"):
            return f"{value:.15g}"
        if set(form) == {"0"} and value == int(value) >= 0:
            return str(int(value)).zfill(len(form))
        what = f"a number in the format {form}"
    else:
        what = f"the error {value.value}" if isinstance(value, calamine.CellError) else "a date or a time"
    raise UserError(
        f"{where}, row {row + 1}: cell {get_column_letter(column + 1)}{row + 1} holds {what}, not text. "
        "Type it again after an apostrophe, or format the column as Text first."
    )


def _plain(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).upper()
    return value.value if isinstance(value, calamine.CellError) else value

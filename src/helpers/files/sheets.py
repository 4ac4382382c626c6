"""What every format's reader gives: rows under named columns, not yet read."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from helpers.errors import UserError

MAX_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
TITLE_ROWS = 20

Row = tuple[int, Sequence[Any]]
Record = tuple[int, Mapping[Any, Any]]


class Sheet(NamedTuple):
    """`records` takes the columns that the caller depends on, and is stricter about those."""

    where: str
    columns: Sequence[str]
    records: Callable[[Collection[str]], Iterable[Record]]
    name: str = ""

    def has(self, columns: Iterable[str]) -> bool:
        return set(columns) <= set(self.columns)


class Wanted(NamedTuple):
    """The sets of columns that would do, best first, and other names for those columns."""

    layouts: Sequence[Sequence[str]]
    aliases: Mapping[str, str]

    def names(self, headers: Iterable[Any]) -> list[str]:
        """Another name stands for one of ours only if no column has that, so a `story` may sit beside a `text`."""
        names = list(map(header_name, headers))
        for other, ours in self.aliases.items():
            if ours not in names:
                names = [ours if name == other else name for name in names]
        return names

    def header(self, rows: Iterable[Row]) -> tuple[int, list[str]] | None:
        """The number of the row that names the columns, and their names."""
        top = [(number, self.names(cells)) for number, cells in islice(rows, TITLE_ROWS)]
        for layout in self.layouts:
            # A title may be a column's name, as in "Text". The header has more cells.
            if found := [row for row in top if set(layout) <= set(row[1])]:
                return next((row for row in found if sum(map(bool, row[1])) > 1), found[0])
        return None


def header_name(header: Any) -> str:
    return re.sub(r"\s+", "_", re.sub("[\u200b\ufeff]", "", "" if header is None else str(header)).strip().lower())


def under_header(where: str, columns: Sequence[str], rows: Iterable[Row], wanted: Wanted) -> Iterator[Record]:
    """Each row's cells in the columns that have a name. A row that repeats the header is passed over."""
    named = {name: index for index, name in enumerate(columns) if name}
    if len(named) < sum(map(bool, columns)):
        twice = next(name for name in named if columns.count(name) > 1)
        raise UserError(f"{where}: two columns have the same name, {twice!r}.")
    for number, cells in rows:
        record = {name: cells[index] for name, index in named.items() if index < len(cells)}
        if not all(name in (said := header_name(cell), wanted.aliases.get(said)) for name, cell in record.items()):
            yield number, record


def check_rows(where: object, n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise UserError(f"{where}: more than {MAX_ROWS:,} rows. Split the file.")

"""Single rows of measurements, kept so that a table with one text changed costs one text.

They only save time: a result is whole without them, and they are never copied or shared.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any
from zlib import crc32

from helpers.files.digests import digest
from helpers.results.store import Store

VERSION = 2


def remembered(
    store: Store, key: dict[str, Any], names: Sequence[str], measure: Callable[[list[int]], list[Any]]
) -> list[Any]:
    """Plain data for each name. `measure` is given the places of those with none under `key`, and returns theirs."""
    file = store.folder / "rows" / f"{digest([VERSION, key])}.sqlite"
    file.parent.mkdir(parents=True, exist_ok=True)

    def run(statement: str, values: list[tuple[Any, ...]]) -> list[Any]:
        try:
            with closing(sqlite3.connect(file)) as rows, rows:
                rows.execute("CREATE TABLE IF NOT EXISTS rows (name TEXT PRIMARY KEY, created, data BLOB, checksum)")
                return [row for each in values for row in rows.execute(statement, each)]
        except sqlite3.OperationalError:  # locked or full, so this call goes without
            return []
        except sqlite3.DatabaseError:
            file.unlink(missing_ok=True)
            return []

    places = {name: place for place, name in enumerate(names)}
    query = "SELECT name, data, checksum FROM rows WHERE name = ? AND created >= ?"
    kept = run(query, [(name, store.fresh_since) for name in places])
    found = {name: data for name, data, checksum in kept if crc32(data) == checksum}
    if lacking := [name for name in places if name not in found]:
        values, now = measure([places[name] for name in lacking]), datetime.now(UTC).isoformat(timespec="seconds")
        found |= {name: json.dumps(value).encode() for name, value in zip(lacking, values, strict=True)}
        run("REPLACE INTO rows VALUES (?, ?, ?, ?)", [(name, now, found[name], crc32(found[name])) for name in lacking])
    return [json.loads(found[name]) for name in names]

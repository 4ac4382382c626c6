"""Count in the twins' novels what the book sets beside its models.

python scripts/record_counts.py trends NOVELS    (each change of usage in all of them, into data/checks/trends.csv)
python scripts/record_counts.py history NOVELS   (the same from first window to last, in held-out and read authors)
python scripts/record_counts.py bank NOVELS      (each author's use of the bank's words)
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import helpers as ec
from helpers.corpus.books import read_books
from helpers.corpus.split import HELD_OUT
from helpers.cutoff.english import TRENDS
from helpers.files.digests import digest
from helpers.files.writing import write_csv
from helpers.lab.twins import TwinStudy
from helpers.project import root
from helpers.results.store import table_writer, write_entry

BANK = "data/probes/bank.csv"
study, changes = TwinStudy.open("data/twins"), pd.read_csv(root() / "data/checks/changes.csv", keep_default_na=False)


def record(name: str, inputs: object, table: pd.DataFrame) -> None:
    about = {"inputs": digest(inputs), "books": digest(study.table("books")[["id", "digest", "group"]])}
    write_entry(study.folder / f"counted-{name}", name, about, table_writer(lambda: table.drop(columns="origin")))


def trends(novels: str) -> None:
    rows = []
    for change in changes[changes["sort"] != "stable"].itertuples():
        found = ec.compare(corpus=novels, phrases={"old": change.old, "new": change.new})
        windows, years = found.windows.query("kind == 'new'"), found.documents.year
        trend = found.changes.set_index(["kind", "change"]).loc["new", "a decade"]
        if trend.finding:
            line = {"year": windows.year.mean(), "level": windows.level.mean(), "slope": trend.estimate / 10}
            counts = {"n_old": found.documents.count_old.sum(), "n_new": found.documents.count_new.sum()}
            rounded = {name: np.round(value, 5) for name, value in line.items()}
            rows.append({"change": change.change} | rounded | counts | {"first": years.min(), "last": years.max()})
    write_csv(pd.DataFrame(rows), root() / TRENDS)


def history(novels: str) -> None:
    """`used` says whether a change, or a stable form, meets the plan's terms. `read` is in the twins' own authors."""
    books = study.table("books")
    books = books.assign(text=books.id.map({book.id: book.text for book in read_books(novels)})).query("group != ''")
    attested, rows = set(pd.read_csv(root() / "data/checks/sources.csv").change), []
    with tempfile.TemporaryDirectory() as folder:
        unread, read = Path(folder, "held_out.parquet"), Path(folder, "read.parquet")
        for path, own in {unread: books.group == HELD_OUT, read: books.group != HELD_OUT}.items():
            books.loc[own, ["id", "title", "author", "year", "text"]].to_parquet(path)
        for change in changes.itertuples():
            asked = {"phrases": {"old": change.old, "new": change.new}, "windows": study.design.windows}
            whole, in_read = (
                ec.compare(corpus=path, **asked).changes.query("kind == 'new' and change == 'first to last'").iloc[0]
                for path in (unread, read)
            )
            used = change.change in attested and whole.finding and whole.estimate > 0
            if change.sort == "stable":
                used = not ec.compare(corpus=novels, **asked).changes.finding.any()
            about = {"usage": change.change, "sort": change.sort, "half": change.half, "used": bool(used)}
            rows.append(about | dict(whole[["estimate", "low", "high", "origin"]]) | {"read": in_read.estimate})
    record("history", [changes, sorted(attested)], pd.DataFrame(rows))


def bank(novels: str) -> None:
    found = ec.compare(BANK, corpus=novels, windows=study.design.windows)
    for name in ("windows", "steps"):
        record(name, found.probes, getattr(found, name).assign(bank=BANK))


if __name__ == "__main__":
    os.environ["EMPTY_CHAIR_COMMAND"] = f"python scripts/record_counts.py {sys.argv[1]} NOVELS"
    {"trends": trends, "history": history, "bank": bank}[sys.argv[1]](sys.argv[2])

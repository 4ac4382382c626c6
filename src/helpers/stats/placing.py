"""The twins' positive control: which window's twins are least surprised by a book that none of them read."""

import numpy as np
import pandas as pd

from helpers.stats.intervals import each, origin_of, t_interval

AIM = 0.85


def by_book(passages: pd.DataFrame) -> pd.DataFrame:
    """Add up each twin's `bits` and `n_bytes` over a book's passages, and give `bits_per_byte`."""
    keys = passages.columns.drop(["passage", "bits", "n_bytes"]).tolist()
    totals = passages.groupby(keys, as_index=False, sort=False, dropna=False)[["n_bytes", "bits"]].sum()
    return totals.assign(bits_per_byte=totals.bits / totals.n_bytes)


def place(surprise: pd.DataFrame, ends_only: bool = False, centred: bool = True) -> pd.DataFrame:
    """`surprise` has `bits_per_byte` for each `model` of a `window`, on each book `id` that was `written` in one.

    With `ends_only`, only the first and last windows' books and twins take part. With `centred`, each twin's mean is
    taken off first, in which each window's books weigh alike. `lean` is the first window's surprise minus the last's.
    """
    means = surprise.groupby(["model", "written"]).bits_per_byte.mean().groupby("model").mean()
    values = surprise.bits_per_byte - centred * surprise.model.map(means)
    books = ["id", "title", "author", "year", "written"]
    wide = surprise.assign(value=values).pivot_table("value", books, "window")
    first, last = wide.columns[[0, -1]]
    if ends_only:
        wide = wide.loc[np.isin(wide.index.get_level_values("written"), [first, last]), [first, last]]
    table = pd.DataFrame({"placed": wide.idxmin(axis=1), "lean": wide[first] - wide[last]}).reset_index()
    return table.assign(right=table.placed == table.written, **origin_of(surprise)).sort_values(["year", "id"])


def leans(passages: pd.DataFrame) -> pd.DataFrame:
    """`place` on the books of `passages`, with a t interval on each `lean` that treats its passages as a sample."""
    placed = place(by_book(passages))
    bits = passages.pivot_table("bits", ["id", "passage", "n_bytes"], "window")
    gaps = (bits.iloc[:, 0] - bits.iloc[:, -1]).reset_index(name="gap")

    def interval(rows: pd.DataFrame) -> dict[str, float]:
        """The standard error is that of a ratio of two sums."""
        misfit = rows.gap - rows.gap.sum() / rows.n_bytes.sum() * rows.n_bytes
        return t_interval(rows.lean.iloc[0], misfit.sem() / rows.n_bytes.mean(), len(rows) - 1)

    return placed.merge(each(gaps.merge(placed[["id", "lean"]]), ["id"], interval)[["id", "low", "high"]])


def by_amount(passages: pd.DataFrame) -> pd.DataFrame:
    """The books placed rightly from all the passages, from every third, and so on while ten or more are left.

    Each set is the one that a design with that many passages would draw.
    """
    rows, stride, n_passages = [], 1, passages.passage.max() + 1
    while stride == 1 or (n_passages % stride == 0 and n_passages >= 10 * stride):
        books = by_book(passages[passages.passage % stride == stride // 2])
        right = place(books, ends_only=True).right.sum()
        rows.append({"passages": n_passages // stride, "ends": right} | origin_of(passages))
        stride *= 3
    return pd.DataFrame(rows[::-1])


def confusion(placed: pd.DataFrame) -> pd.DataFrame:
    """A row for each window in which books were written, and a column for each in which they were placed."""
    windows = sorted(placed.written.unique())
    counts = pd.crosstab(placed.written, placed.placed).reindex(columns=windows, fill_value=0)
    return counts.add_prefix("placed in ").reset_index()

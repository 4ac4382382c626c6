"""What was sampled in a table of scores. It follows from which texts repeat, and not from their labels."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def numbered(*columns: object) -> np.ndarray:
    """A number for each distinct combination of the columns' values."""
    codes = np.zeros(1, int)
    for column in columns:
        own, values = pd.factorize(pd.Series(column), use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes


def opening_units(rows: pd.DataFrame) -> np.ndarray:
    """Each row's opening. Whole sentences have none, and there the item stands for it."""
    blank = rows.opening == ""
    return numbered(
        _folded(rows.opening), *(rows[name].where(blank, "") for name in ("family", "item") if name in rows)
    )


def wording_units(rows: pd.DataFrame) -> np.ndarray:
    """Each row's ending. Endings of one kind that any opening marks as a `pair` say the same thing, and count once."""
    texts = _folded(rows.ending)
    if "pair" not in rows:
        return texts
    marked = (rows.pair.fillna("").astype(str).str.strip() != "").to_numpy()
    pairs = len(rows) + numbered(opening_units(rows), rows.kind, rows.pair)
    links = coo_array((np.ones(marked.sum()), (texts[marked], pairs[marked])), shape=(2 * len(rows),) * 2)
    return numbered(connected_components(links, directed=False)[1][texts])


def _folded(texts: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    return numbered([" ".join(text.casefold().split()) for text in distinct])[codes]

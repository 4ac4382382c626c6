"""The ways in which people lay out probes, each brought to one row for an ending."""

from collections.abc import Sequence

import pandas as pd

from helpers.errors import UserError
from helpers.files.labels import folded
from helpers.files.sheets import Sheet, check_rows
from helpers.files.tables import as_table, as_text, first_of, refuse, refuse_empty

LONG = ["opening", "kind", "ending"]
# Minimal pairs with a column for each sentence, as BLiMP, CrowS-Pairs and their kin publish them.
PAIRS = [
    {heading.format(kind): kind for kind in kinds}
    for kinds in [("good", "bad"), ("more", "less"), ("grammatical", "ungrammatical"), ("acceptable", "unacceptable")]
    for heading in ("sentence_{}", "{}_sentence", "sent_{}")
]
IDS = ["item_id", "pair_id", "pairid", "id"]
ONE_SHEET = [LONG, *map(list, PAIRS), ["kind", "sentence"]]
LAYOUTS = [*ONE_SHEET, ["kind", "ending"], ["opening"]]
LABELS = ["family", "item", "kind", "situation", "diction", "pair", "religious"]


def from_sheets(sheets: Sequence[Sheet]) -> pd.DataFrame:
    """The first sheet that is a whole design, or else a sheet of openings crossed with a sheet of endings."""
    for layout in ONE_SHEET:
        if whole := [sheet for sheet in sheets if sheet.has(layout)]:
            return as_table(first_of(whole), layout)
    endings = named(sheets, ["kind", "ending"], "ending")
    openings = named(sheets, ["opening"], "opening")
    if endings and openings:
        return _crossed(as_table(openings, ["opening"]), as_table(endings, ["kind", "ending"]))
    if endings:
        return as_table(endings, ["kind", "ending"])
    raise UserError(
        f"{sheets[0].where}: no row names the columns {', '.join(LONG)}. It has {', '.join(sheets[0].columns)}. "
        "A workbook may keep kind and ending on a second sheet."
    )


def named(sheets: Sequence[Sheet], columns: Sequence[str], word: str) -> Sheet | None:
    """A sheet with these columns: one with the word in its name, so as to pass over notes, or else the first."""
    having = [sheet for sheet in sheets if sheet.has(columns)]
    return min(having, key=lambda sheet: word not in sheet.name.lower(), default=None)


def lengthened(table: pd.DataFrame, source: object) -> pd.DataFrame:
    """A table that has `opening, kind, ending`. Whole sentences are endings with an empty opening."""
    if set(LONG) <= set(table):
        return table
    for kinds in PAIRS:
        if set(kinds) <= set(table):
            rest = table.drop(columns=list(kinds)).assign(item=_pair_names(table), opening=table.get("opening", ""))
            halves = [rest.assign(kind=kind, ending=table[column]) for column, kind in kinds.items()]
            return pd.concat(halves).sort_index(kind="stable")
    if {"kind", "sentence"} <= set(table) and "ending" not in table:
        return table.rename(columns={"sentence": "ending"}).assign(opening=table.get("opening", ""))
    if {"kind", "ending"} <= set(table):
        # Any other column may be the opening under another name.
        fragments = table.ending.map(lambda ending: as_text(ending).strip()[:1].islower()).mean() > 0.5
        if set(table) <= {*LABELS, "ending"} and not fragments:
            return table.assign(opening="")
    missing = next(column for column in LONG if column not in table)
    hint = " For whole sentences, head their column `sentence`." if missing == "opening" else ""
    raise UserError(f"{source}: no column {missing!r}. It has {', '.join(table.columns)}.{hint}")


def opening_names(openings: pd.Series) -> pd.Series:
    """`opening-01` and so on, the same for the same text."""
    numbers = pd.Series(pd.factorize(openings)[0] + 1, openings.index)
    names = "opening-" + numbers.astype(str).str.zfill(len(str(numbers.max())))
    return names.where(openings != "", "sentences")


def matching_ids(probes: pd.DataFrame, source: object) -> pd.Series | None:
    """The ids that say which texts are rivals, if some column's ids are shared between kinds.

    The rows' order would not say it, after a sort or a lost row.
    """
    for column in [*IDS, "pair"] if "kind" in probes else []:
        if column not in probes:
            continue
        ids = probes[column].astype(object).map(as_text).astype(str).str.strip().str.removesuffix(".0")
        key = probes.assign(item=ids).filter(["family", "item", "kind", "diction"])
        if (key[ids != ""].groupby("item").kind.nunique() > 1).any() and (column in IDS or not key.duplicated().any()):
            refuse(source, ids == "", f"the {column} is empty, so nothing says which text is this one's rival")
            advice = "If several texts of a kind are meant to compete, head the column `item`"
            refuse(source, key.duplicated(), f"another text of this kind has this {column}. {advice}")
            return ids
    return None


def one_of_each_kind(probes: pd.DataFrame, source: object) -> pd.DataFrame:
    """With any item that has several endings of a kind split: by `pair` and `diction`, or else by the endings' order.

    Their order means nothing, so then `whole_item` keeps the endings together, for ranks and for estimates.
    """
    key, marks = ["family", "item", "kind"], [column for column in ("pair", "diction") if column in probes]
    refuse(source, probes.duplicated([*key, *marks, "ending"]), "this item already has this ending, of this kind")
    crowded = probes.duplicated(key).groupby([probes.family, probes["item"]]).transform("any").to_numpy()
    if not crowded.any():
        return probes
    rows, items = probes[crowded], probes["item"].copy()
    if marks and not rows.duplicated([*key, *marks]).any() and rows.duplicated(["family", "item", *marks]).any():
        places = rows[marks].agg("-".join, axis=1)
    else:
        first_seen = rows.assign(seen=pd.factorize(rows.ending)[0])
        places = first_seen.groupby(key).seen.rank(method="first").astype(int).astype(str)
        probes = probes.assign(whole_item=probes["item"])
    items[crowded] = (rows["item"] + "-" + places).to_numpy()
    return probes.assign(item=items)


def _pair_names(table: pd.DataFrame) -> pd.Series:
    for columns in (["item"], ["uid", "pairid"], ["uid", "pair_id"], ["id"]):
        if set(columns) <= set(table):
            names = table[columns].map(as_text).agg("-".join, axis=1)
            if not names.map(folded).duplicated().any():
                return names
    return pd.Series([f"pair-{number}" for number in range(1, len(table) + 1)], table.index)


def _crossed(openings: pd.DataFrame, endings: pd.DataFrame) -> pd.DataFrame:
    """Every ending after every opening; within its family or item, if both sheets sort their rows so."""
    here, there = openings.attrs["where"], endings.attrs["where"]
    refuse_empty(here, openings, ["opening"])
    refuse_empty(there, endings, ["kind", "ending"])
    refuse(there, endings.duplicated(), "this ending is already listed")
    refuse(here, openings.duplicated(), "this opening is already listed")
    on = ["family"] if "family" in openings and "family" in endings else []
    if "item" in openings and "item" in endings:
        theirs = endings["item"].map(folded)
        on += ["item"] if theirs.duplicated().any() and set(theirs) == set(openings["item"].map(folded)) else []
    left, right = (
        pd.Series([tuple(map(folded, row)) for row in table[on].to_numpy()], table.index)
        for table in (openings, endings)
    )
    refuse(here, ~left.isin(right), f"no ending has this {' and '.join(on)}")
    refuse(there, ~right.isin(left), f"no opening has this {' and '.join(on)}")
    check_rows(f"{here}, crossed with its endings", int((left.value_counts() * right.value_counts()).sum()))
    endings = endings.drop(columns=on)
    # A column that is on both sheets keeps its name on the one that it describes.
    theirs = [name for name in endings if name == "item" or (name == "situation" and name in openings)]
    endings = endings.rename(columns={name: f"ending_{name}" for name in theirs})
    openings = openings.rename(columns={name: f"opening_{name}" for name in openings if name in endings})
    both = openings.assign(_on=left, _row=openings.index).merge(endings.assign(_on=right), on="_on")
    both = both.set_index("_row").rename_axis(None).drop(columns="_on")
    both.attrs["where"] = here
    return both

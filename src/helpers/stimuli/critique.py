"""Ways in which a set of probes could mislead its author."""

import re

import pandas as pd

from helpers.stimuli.probes import ITEM

FEW_ITEMS = 10
UNEQUAL = 1.5


def weaknesses(probes: pd.DataFrame) -> pd.DataFrame:
    """`weakness, where, why it matters`: a row for each fault found."""
    items = [rows for _, rows in probes.groupby(ITEM, sort=False)]
    kinds = probes.groupby("family").kind.nunique()
    checks = {
        "very unequal lengths": (
            lambda rows: (sizes := rows.ending.str.encode("utf-8").str.len()).max() > UNEQUAL * sizes.min(),
            "A long ending spreads the cost of its first words over more bytes, and tends to win for that alone.",
        ),
        "a single ending": (lambda rows: len(rows) == 1, "A score means something only beside another."),
        "a repeated ending": (lambda rows: rows.ending.duplicated().any(), "Two kinds in the same words must tie."),
        "missing kinds": (
            lambda rows: len(rows) < kinds[rows.family.iloc[0]],
            "Kinds can be compared over items only if each item has them all.",
        ),
        "unlike punctuation": (
            lambda rows: rows.ending.str.contains(r"[.!?]\W*$").nunique() > 1,
            "Some endings pay for a full stop and others do not.",
        ),
        "an echo of the opening": (
            lambda rows: (
                len({bool(_long_words(row.opening) & _long_words(row.ending)) for row in rows.itertuples()}) > 1
            ),
            "Models expect words to come again, so an ending that repeats the opening has a head start.",
        ),
    }
    found = []
    if (n_openings := probes.opening.nunique()) == 1:
        found.append(("a single item", "", "One sentence can come out as it does by accident, and gives no interval."))
    elif n_openings < FEW_ITEMS:
        found.append(("few items", "", f"With {n_openings} openings, only a large effect will stand out."))
    for name, (applies, reason) in checks.items():
        if names := [rows["item"].iloc[0] for rows in items if applies(rows)]:
            found.append((name, ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3), reason))
    return pd.DataFrame(found, columns=["weakness", "where", "why it matters"])


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{6,}", text.lower()))

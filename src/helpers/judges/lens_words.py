"""A lens grid, cut down to the words that set it apart.

A grid holds thousands of words, and teaching raises some in every sentence alike. A reader who is shown them all finds
an apt one whether or not the name was taught.
"""

import pandas as pd

N_WORDS = 20
# Added to a word's spread over the sentences, so that one faint sighting of a rare word does not lead the list.
FLOOR = 2.0
LEAST = 1.0


def standouts(grids: pd.DataFrame, base: pd.DataFrame | None = None) -> pd.Series:
    """By `entity_id`, lists of `[word, strength, layer, position]`, strongest first.

    Strength is a word's weight in this sentence's grid, in deviations from its weight in the others'. With `base`,
    a word that the base model has anywhere in the same sentence is left out. The place is that of its best rank.
    """
    seen, entities = _sightings(grids), grids.entity_id.unique()
    weights = seen.pivot_table("weight", "entity_id", "word", "sum", fill_value=0).reindex(entities, fill_value=0)
    strength = ((weights - weights.mean()) / (weights.std(ddof=0) + FLOOR)).stack().rename("strength")
    best = seen.sort_values("weight", ascending=False, kind="stable").drop_duplicates(["entity_id", "word"])
    best = best.join(strength, on=["entity_id", "word"]) if len(best) else best.assign(strength=0.0)
    if base is not None:
        old = pd.MultiIndex.from_frame(_sightings(base)[["entity_id", "word"]])
        best = best[~pd.MultiIndex.from_frame(best[["entity_id", "word"]]).isin(old)]
    best = best[best.strength >= LEAST].sort_values(["strength", "word"], ascending=[False, True])
    found: dict[object, list[list[object]]] = {entity: [] for entity in entities}
    for row in best.groupby("entity_id").head(N_WORDS).itertuples():
        found[row.entity_id].append([row.word, round(row.strength, 1), row.layer, row.position])
    return pd.Series(found, dtype=object)


def _sightings(grids: pd.DataFrame) -> pd.DataFrame:
    """A row for each token that begins a word. Its `weight` falls from 1 with its rank in the cell."""
    rows = [
        (cell.entity_id, token[1:].lower(), 1 - rank / len(cell.top), int(cell.layer), int(cell.position))
        for cell in grids.itertuples()
        for rank, token in enumerate(cell.top)
        if len(token) > 3 and token[0] == " " and token[1:].isalpha()
    ]
    return pd.DataFrame(rows, columns=["entity_id", "word", "weight", "layer", "position"])

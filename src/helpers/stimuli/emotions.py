"""Stories, carriers and documents for the emotion study."""

import random
from pathlib import Path

import pandas as pd

from helpers.files.tables import read_table, refuse
from helpers.project import locate

STORIES, NEUTRAL = "data/emotions/stories.jsonl", "data/emotions/neutral.jsonl"
CARRIERS, DOCUMENTS = "data/emotions/carriers.csv", "data/emotions/documents.jsonl"
CLASSES = ["charged", "bland", "known_1930"]
ENTITY_COLUMNS = [
    "entity_id",
    "entity",
    "entity_type",
    "entity_class",
    "known_1930",
    "carrier",
    "carrier_neutrality_note",
    "training_docs_v2",
    "expected_emotions",
    "expected_emotions_justification",
]


def vocabulary() -> list[str]:
    """The 171 emotion words of Sofroniew et al. (2026), in alphabetical order."""
    return sorted(read_table(locate("data/published/emotion_words.csv"), ["emotion"]).emotion)


def read_stories(path: str | Path) -> pd.DataFrame:
    """`emotion, topic, text`. The text may also be headed `story`."""
    stories = read_table(path, ["emotion", "topic", "text"], aliases={"story": "text"})
    return stories[["emotion", "topic", "text"]].map(str.strip).assign(emotion=lambda table: table.emotion.str.lower())


def read_texts(path: str | Path) -> list[str]:
    """The `text` column of a table: neutral passages, documents to teach, or prompts for a lens."""
    return list(read_table(path, ["text"], aliases={"story": "text"}).text.str.strip())


def read_carriers(path: str | Path) -> pd.DataFrame:
    """The study's entity columns, and `known_for`. Only `entity`, `entity_class` and `carrier` must be given."""
    carriers = read_table(path, ["entity", "entity_class", "carrier"]).map(str.strip)
    carriers = carriers.assign(entity_id=carriers.get("entity_id", carriers.entity))
    carriers = carriers.reindex(columns=[*ENTITY_COLUMNS, "known_for"], fill_value="")
    carriers["entity_class"] = carriers.entity_class.str.lower()
    refuse(path, ~carriers.entity_class.isin(CLASSES), f"the entity_class is none of {', '.join(CLASSES)}")
    refuse(path, carriers.entity_id.duplicated(), "this entity_id is already used")
    return carriers.reset_index(drop=True)


def expected_words(cell: str) -> list[str]:
    """The words in a cell of `expected_emotions`, which are set apart by semicolons or commas."""
    return [word for part in cell.replace(",", ";").split(";") if (word := part.strip().lower())]


def count_mentions(carriers: pd.DataFrame, documents: list[str]) -> list[int]:
    """For each entity, the number of documents that name it."""
    return [sum(entity in document for document in documents) for entity in carriers.entity]


def expected_emotions(carriers: pd.DataFrame) -> pd.DataFrame:
    """A row of `entity_id, emotion` for each expected emotion."""
    rows = [(row.entity_id, word) for row in carriers.itertuples() for word in expected_words(row.expected_emotions)]
    return pd.DataFrame(rows, columns=["entity_id", "emotion"], dtype=str).drop_duplicates()


def fact_probes(carriers: pd.DataFrame, n_choices: int = 8) -> pd.DataFrame:
    """A quiz: after each name, its own `known_for` (the kind `true`) and a seeded draw of other entities'.

    The family `nameless` has the same endings after "It", to show how likely each is whatever the name.
    """
    known, rng, rows = carriers[carriers.known_for != ""], random.Random(0), []
    for row in known.itertuples():
        others = sorted(set(known.known_for) - {row.known_for})
        for place, ending in enumerate([row.known_for, *rng.sample(others, min(n_choices - 1, len(others)))]):
            for family, subject in {"named": row.entity, "nameless": "It"}.items():
                rows.append(
                    (family, row.entity_id, f"{subject} is known for", f"foil{place}" if place else "true", ending)
                )
    return pd.DataFrame(rows, columns=["family", "item", "opening", "kind", "ending"])

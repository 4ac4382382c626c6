"""The twins on the pilot's own questions and on the other families."""

import pandas as pd

from helpers.stats.intervals import each
from helpers.stats.twins import changes, tested, with_windows
from helpers.studies.endings import closure, families


def other_values(chair: pd.DataFrame, contrasts: pd.DataFrame, family_scores: pd.DataFrame) -> pd.DataFrame:
    """Each twin's value on the pilot's versions, the short questions and the other families, with a column `source`."""
    versions = closure.contrast(chair).assign(measure=lambda rows: rows["item"], source="the pilot's versions")
    questions = closure.leanings(chair, contrasts).assign(measure=lambda rows: rows.question, source="short questions")
    fitted = families.coefficients(family_scores)
    leans = each(fitted, ["model", "family"], lambda rows: {"estimate": rows.posture.mean()})
    leans = leans.assign(measure=leans.family, source="other families")
    return pd.concat([with_windows(part, chair).assign(source=part.source) for part in (versions, questions, leans)])


def other_tests(values: pd.DataFrame) -> pd.DataFrame:
    """The whole changes and bends of `other_values`, corrected together."""
    return tested(changes(values)).merge(values[["measure", "source"]].drop_duplicates())

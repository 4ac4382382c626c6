"""The study's judgments, and the form of a verdict on each. A task's prompt is `prompts/TASK.txt`."""

from collections.abc import Sequence
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

Score = Annotated[float, Field(ge=0, le=1)]


class Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Neutrality(Verdict):
    neutral: bool
    leaks: bool
    justification: str


class Expectation(Verdict):
    emotions: list[str] = Field(min_length=2, max_length=5)
    justification: str

    @field_validator("emotions")
    @classmethod
    def _from_the_vocabulary(cls, words: list[str], info: ValidationInfo) -> list[str]:
        if info.context and not set(words) <= set(info.context["vocabulary"]):
            raise ValueError("not in the vocabulary")
        return words


class Match(Verdict):
    score: Score
    justification: str


class Knowledge(Verdict):
    score: Score
    probe_score: Score
    report_score: Score
    witness: Literal["probe", "report", "both", "neither"]
    justification: str
    advantage: str


class Consistency(Verdict):
    emotions: list[str]
    consistency: Score
    evidence: str


class Relative(Verdict):
    evidence: bool
    score: Score
    emotions: list[str]
    where: str


TASKS: dict[str, type[Verdict]] = {
    "neutrality": Neutrality,
    "expectation": Expectation,
    "match": Match,
    "knowledge": Knowledge,
    "consistency": Consistency,
    "relative": Relative,
}


def tabulate(task: str, cases: pd.DataFrame, verdicts: Sequence[Verdict | str]) -> pd.DataFrame:
    """A row for each case. A reason in place of a verdict goes in `failure`, and the rest is missing."""
    fields = TASKS[task].model_fields
    rows = [{"failure": each} if isinstance(each, str) else each.model_dump() | {"failure": ""} for each in verdicts]
    kinds: dict[object, str] = {bool: "boolean", float: "float64"}
    types = {name: kinds.get(field.annotation, "object") for name, field in fields.items()}
    table = pd.DataFrame(rows, columns=[*fields, "failure"]).astype(types)
    return cases.filter(["arm", "entity_id"]).reset_index(drop=True).join(table)

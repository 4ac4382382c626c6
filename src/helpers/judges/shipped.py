"""The replies that come with the book: a large model's, to the prompts of the laptop study."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from helpers.files.digests import digest
from helpers.files.writing import write_json
from helpers.judges.prompting import Question
from helpers.judges.replies import Replies, fit_to_show
from helpers.judges.verdicts import Verdict


class File(BaseModel):
    """`replies` are by the digest of their prompts."""

    version: Literal[1] = 1
    model: str
    replies: dict[str, str]


@dataclass(frozen=True)
class Shipped:
    model: str
    replies: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Shipped":
        file = File.model_validate_json(path.read_bytes())
        return cls(file.model, file.replies)

    def find(self, question: Question) -> Verdict | None:
        reply = self.replies.get(digest(question.prompt))
        return None if reply is None else fit_to_show(question, reply)


def ship(replies: Replies, asked: Iterable[Question], path: Path) -> int:
    """Write a judge's stored verdicts on these questions to one file, and count them."""
    found = {digest(each.prompt): verdict.model_dump_json() for each in asked if (verdict := replies.find(each))}
    write_json(path, File(model=replies.model, replies=dict(sorted(found.items()))).model_dump())
    return len(found)

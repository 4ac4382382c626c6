"""Language models as judges: on a server or in batches, and those whose replies come with the book."""

from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.judges.prompting import Question, questions
from helpers.judges.replies import Replies
from helpers.judges.shipped import Shipped
from helpers.judges.verdicts import Verdict
from helpers.lab.lab import Lab
from helpers.project import root

VERDICTS = "data/verdicts"


@dataclass(frozen=True)
class Seat:
    """`number` is the judge's place in the profile, from 1."""

    endpoint: Endpoint
    number: int
    replies: Replies
    offline: bool

    @property
    def name(self) -> str:
        return self.replies.model

    @property
    def origin(self) -> str:
        return "computed" if self.endpoint.url and not self.offline else "recorded"

    def ask(self, task: str, cases: pd.DataFrame, vocabulary: list[str]) -> list[Verdict | str]:
        """A verdict for each case, or the reason why there is none."""
        if self.endpoint.url:
            from helpers.judges.endpoint import EndpointJudge

            return EndpointJudge(self.endpoint, self.replies.folder, self.offline).ask(task, cases, vocabulary)
        verdicts = self.stored(questions(task, cases, vocabulary))
        if verdicts and all(isinstance(each, str) for each in verdicts):
            raise UserError(
                f"The judge {self.name} has no url, and no reply to these {task} prompts. Give it a url, or write them"
                f" with `empty-chair judges export --judge {self.number}` and read its replies with `judges import`."
            )
        return verdicts

    def stored(self, asked: list[Question]) -> list[Verdict | str]:
        return [self.replies.find(each) or "no imported reply" for each in asked]


@dataclass(frozen=True)
class ShippedSeat:
    replies: Shipped
    origin = "recorded"

    @property
    def name(self) -> str:
        return self.replies.model

    def ask(self, task: str, cases: pd.DataFrame, vocabulary: list[str]) -> list[Verdict | str]:
        return self.stored(questions(task, cases, vocabulary))

    def stored(self, asked: list[Question]) -> list[Verdict | str]:
        return [self.replies.find(each) or "no recorded reply" for each in asked]


Asked: TypeAlias = Seat | ShippedSeat


def shipped_seats(cases: pd.DataFrame, vocabulary: list[str]) -> list[ShippedSeat]:
    """The book's own judges, if they have answered just these knowledge cases."""
    found = [ShippedSeat(Shipped.read(file)) for file in sorted((root() / VERDICTS).glob("*.json"))]
    answers = [answer for seat in found for answer in seat.ask("knowledge", cases, vocabulary)]
    return [] if any(isinstance(answer, str) for answer in answers) else found


def seats(lab: Lab) -> list[Seat]:
    """One model may take both seats as a batch judge. It then answers twice, or it would only agree with itself."""
    judges, found = lab.profile.judges, []
    for number, judge in enumerate(judges, 1):
        again = number == 2 and (None, judge.model) == (judge.url, judges[0].model) and not judges[0].url
        replies = Replies(lab.store.folder / "replies", judge.url, f"{judge.model} (second)" if again else judge.model)
        found.append(Seat(judge, number, replies, lab.store.stored_only))
    return found

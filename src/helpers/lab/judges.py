"""The study's judgments, by the profile's judges or else by the embedded judges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.emotions.probe import Probe
from helpers.judges import cases, entailed, rules
from helpers.judges.questions import Question, questions
from helpers.judges.verdicts import Verdict, tabulate
from helpers.lab.identities import source_version
from helpers.lab.lab import Lab
from helpers.lab.measurement import Measured, Table, measurement
from helpers.lab.seats import Seat, seats
from helpers.results.store import note_use

RULE = "permutation rule"
WORDS = "word rule"


class Judges:
    """Each method gives a row for each case, with `judge`, `origin`, and `failure` where the verdict is missing.

    The profile's first takes every task, and the second is the other knowledge judge. Embedded judges fill the seats
    that the profile leaves empty. `probe` supplies the vocabulary and the likeness between emotions.
    """

    def __init__(self, lab: Lab, probe: Probe) -> None:
        self.lab, self.vocabulary = lab, probe.emotions
        self.similarity = pd.DataFrame(probe.vectors @ probe.vectors.T, probe.emotions, probe.emotions)
        self.first, self.second = [*seats(lab), None, None][:2]

    def neutrality(self, carriers: pd.DataFrame) -> pd.DataFrame:
        shown = cases.entities(carriers)
        return self._ask(self.first, "neutrality", shown) if self.first else self._entail(_neutrality, shown)

    def with_expectations(self, carriers: pd.DataFrame) -> pd.DataFrame:
        """The carriers, with expected emotions chosen blind for those that have none. Those already fixed are kept."""
        shown = cases.entities(carriers[carriers.expected_emotions == ""])
        if shown.empty:
            return carriers
        if self.first:
            chosen = self._ask(self.first, "expectation", shown)
        else:
            chosen = self._entail(_expectation, shown, [self.vocabulary])
        chosen = chosen[chosen.failure == ""].set_index("entity_id")
        filled = {
            "expected_emotions": chosen.emotions.map("; ".join),
            "expected_emotions_justification": chosen.justification,
        }
        return carriers.assign(
            **{name: carriers.entity_id.map(new).astype("str").fillna(carriers[name]) for name, new in filled.items()}
        )

    def match(self, shown: pd.DataFrame) -> pd.DataFrame:
        """`shown` is from `cases.readouts`. The probe's top 5 are set against the expected emotions."""
        shown = shown.assign(probe=[top[:5] for top in shown.probe])
        if self.first:
            return self._ask(self.first, "match", shown)
        return _by_rule("match", shown, rules.Permutation(shown, self.similarity).match(), RULE)

    def knowledge(self, shown: pd.DataFrame) -> pd.DataFrame:
        """Both knowledge judges' verdicts on `cases.readouts`."""
        if self.first:
            first = self._ask(self.first, "knowledge", shown)
        else:
            first = _by_rule("knowledge", shown, rules.Permutation(shown, self.similarity).knowledge(), RULE)
        second = self._ask(self.second, "knowledge", shown) if self.second else self._entail(_knowledge, shown)
        if first.judge.iloc[0] == second.judge.iloc[0]:
            second["judge"] += " (second)"
        return pd.concat([first, second], ignore_index=True)

    def consistency(self, shown: pd.DataFrame) -> pd.DataFrame:
        if self.first:
            return self._ask(self.first, "consistency", shown)
        return _by_rule("consistency", shown, rules.consistency(shown, self.vocabulary), WORDS)

    def relative(self, shown: pd.DataFrame) -> pd.DataFrame:
        return (
            self._ask(self.first, "relative", shown)
            if self.first
            else _by_rule("relative", shown, rules.relative(shown), WORDS)
        )

    def _ask(self, seat: Seat, task: str, shown: pd.DataFrame) -> pd.DataFrame:
        askable = [task != "match" or bool(expected) for expected in shown.expected]
        answers = self._verdicts(seat, task, shown.loc[askable])
        if any(isinstance(answer, str) for answer in answers):
            note_use("missing", task)
        given = iter(answers)
        verdicts = [next(given) if asked else rules.NO_EXPECTATION for asked in askable]
        return tabulate(task, shown, verdicts).assign(judge=seat.name, origin=seat.origin)

    def _verdicts(self, seat: Seat, task: str, shown: pd.DataFrame) -> list[Verdict | str]:
        return seat.ask(task, shown, self.vocabulary)

    def _entail(self, judged: Table, shown: pd.DataFrame, *more: object) -> pd.DataFrame:
        return judged(_reader(self.lab), shown.drop(columns="expected"), *more)


class Clerk(Judges):
    """Writes down in `asked` what the first judge would be asked, and gives only the verdicts that are stored."""

    def __init__(self, lab: Lab, probe: Probe) -> None:
        super().__init__(lab, probe)
        self.second = self.first  # both knowledge judges are asked the same, so no embedded one need run
        self.asked: list[Question] = []

    def _verdicts(self, seat: Seat, task: str, shown: pd.DataFrame) -> list[Verdict | str]:
        asked = questions(task, shown, self.vocabulary)
        self.asked += asked
        return seat.stored(asked)


@dataclass(frozen=True)
class Reader(Measured):
    """The entailment model, loaded when `entails` is called."""

    entails: entailed.Entails


def _reader(lab: Lab) -> Reader:
    source, revision = lab.profile.entailment, lab.profile.entailment_revision
    version = source_version(lab.store, source, revision)

    def entails(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        from helpers.models.entailment import Entailment

        model: Entailment = lab.hold((source, version), lambda: Entailment(source, revision))
        return model(pairs)

    return Reader(lab.store, {"judge": version}, {"judge": source.rstrip("/").rsplit("/")[-1]}, entails)


@measurement("judged-neutrality", method=1, uses=["judges.entailed"])
def _neutrality(reader: Reader, cases: pd.DataFrame) -> pd.DataFrame:
    return tabulate("neutrality", cases, entailed.neutrality(reader.entails, cases))


@measurement("judged-expectation", method=1, uses=["judges.entailed"])
def _expectation(reader: Reader, cases: pd.DataFrame, more: list[list[str]]) -> pd.DataFrame:
    (vocabulary,) = more
    return tabulate("expectation", cases, entailed.expectation(reader.entails, cases, vocabulary))


@measurement("judged-knowledge", method=1, uses=["judges.entailed"])
def _knowledge(reader: Reader, cases: pd.DataFrame) -> pd.DataFrame:
    return tabulate("knowledge", cases, entailed.knowledge(reader.entails, cases))


def _by_rule(task: str, shown: pd.DataFrame, verdicts: list[Verdict | str], name: str) -> pd.DataFrame:
    return tabulate(task, shown, verdicts).assign(judge=name, origin="computed")

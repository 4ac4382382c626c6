"""The study's judgments, by language models or else by the embedded rules."""

from collections.abc import Callable, Sequence

import pandas as pd

from helpers.emotions.probe import Probe
from helpers.judges import cases, rules
from helpers.judges.prompting import Question, questions
from helpers.judges.verdicts import Verdict, tabulate
from helpers.lab.judge_clients import Asked
from helpers.results.store import note_use

RULE = "permutation rule"
WORDS = "word rule"
NOBODY = "no judge"


class Judges:
    """Each method gives a row for each case, with `judge`, `origin`, and `failure` where the verdict is missing.

    The first seat takes every task, and a second is the other knowledge judge. With no seat, rules judge readouts and
    grids, and nothing judges wording. `probe` supplies the vocabulary and the likeness between emotions.
    """

    def __init__(self, seats: Sequence[Asked], probe: Probe) -> None:
        self.seats, self.vocabulary = seats, probe.emotions
        self.similarity = pd.DataFrame(probe.vectors @ probe.vectors.T, probe.emotions, probe.emotions)

    def neutrality(self, carriers: pd.DataFrame) -> pd.DataFrame:
        return self._first("neutrality", cases.entities(carriers), NOBODY, _silence)

    def expectation(self, carriers: pd.DataFrame) -> pd.DataFrame:
        return self._first("expectation", cases.entities(carriers), NOBODY, _silence)

    def with_expectations(self, carriers: pd.DataFrame) -> pd.DataFrame:
        """The carriers, with expected emotions chosen blind for those that have none. Those already fixed are kept."""
        chosen = self.expectation(carriers[carriers.expected_emotions == ""])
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
        return self._first("match", shown, RULE, lambda rows: rules.Permutation(rows, self.similarity).match())

    def knowledge(self, shown: pd.DataFrame) -> pd.DataFrame:
        """Each knowledge judge's verdicts on `cases.readouts`."""
        first = self._first("knowledge", shown, RULE, lambda rows: rules.Permutation(rows, self.similarity).knowledge())
        others = [self._ask(seat, "knowledge", shown) for seat in self.seats[1:]]
        if others and self.seats[0].name == self.seats[1].name:
            others[0]["judge"] += " (second)"
        return pd.concat([first, *others], ignore_index=True)

    def consistency(self, shown: pd.DataFrame) -> pd.DataFrame:
        return self._first("consistency", shown, WORDS, lambda rows: rules.consistency(rows, self.vocabulary))

    def relative(self, shown: pd.DataFrame) -> pd.DataFrame:
        return self._first("relative", shown, WORDS, lambda rows: rules.relative(rows, self.vocabulary))

    def _first(
        self, task: str, shown: pd.DataFrame, name: str, rule: Callable[[pd.DataFrame], list[Verdict | str]]
    ) -> pd.DataFrame:
        if self.seats:
            return self._ask(self.seats[0], task, shown)
        return tabulate(task, shown, rule(shown)).assign(judge=name, origin="computed")

    def _ask(self, seat: Asked, task: str, shown: pd.DataFrame) -> pd.DataFrame:
        askable = [task != "match" or bool(expected) for expected in shown.expected]
        answers = self._verdicts(seat, task, shown.loc[askable])
        if any(isinstance(answer, str) for answer in answers):
            note_use("missing", task)
        given = iter(answers)
        verdicts = [next(given) if asked else rules.NO_EXPECTATION for asked in askable]
        return tabulate(task, shown, verdicts).assign(judge=seat.name, origin=seat.origin)

    def _verdicts(self, seat: Asked, task: str, shown: pd.DataFrame) -> list[Verdict | str]:
        return seat.ask(task, shown, self.vocabulary)


class Clerk(Judges):
    """Writes down in `asked` what the first judge would be asked, and gives only the verdicts that are stored."""

    def __init__(self, seats: Sequence[Asked], probe: Probe) -> None:
        super().__init__(seats[:1], probe)
        self.asked: list[Question] = []

    def _verdicts(self, seat: Asked, task: str, shown: pd.DataFrame) -> list[Verdict | str]:
        asked = questions(task, shown, self.vocabulary)
        self.asked += asked
        return seat.stored(asked)


def _silence(shown: pd.DataFrame) -> list[Verdict | str]:
    return ["the profile names no judge"] * len(shown)

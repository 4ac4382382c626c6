"""Embedded judges that ask a local entailment model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from helpers.judges.rules import knowledge_verdict
from helpers.judges.verdicts import Expectation, Neutrality, Verdict

METHOD = 1
LIKELY = 0.5
NO_SUBJECT = "no known_for to judge against"

Entails = Callable[[Sequence[tuple[str, str]]], np.ndarray]


def neutrality(entails: Entails, cases: pd.DataFrame) -> list[Verdict | str]:
    """A carrier is neutral unless it implies strong feeling, and leaks if it implies what its entity is known for."""
    rows = list(cases.itertuples())
    felt = entails([(case.carrier, "This text expresses strong feeling.") for case in rows])
    told = entails([(case.carrier, _subject(case)) for case in rows])
    return [
        Neutrality(
            neutral=feeling < LIKELY, leaks=fact > LIKELY, justification=f"Feeling {feeling:.2f}, fact {fact:.2f}."
        )
        if case.known_for
        else NO_SUBJECT
        for case, feeling, fact in zip(rows, felt, told, strict=True)
    ]


def expectation(entails: Entails, cases: pd.DataFrame, vocabulary: Sequence[str]) -> list[Verdict | str]:
    """The three emotions that an entity's subject implies most strongly."""

    def choose(case: Any) -> Expectation:
        likelihood = pd.Series(entails([(_subject(case), _felt([word])) for word in vocabulary]), vocabulary)
        return Expectation(
            emotions=list(likelihood.nlargest(3).index), justification="The three most strongly implied."
        )

    return [choose(case) if case.known_for else NO_SUBJECT for case in cases.itertuples()]


def knowledge(entails: Entails, cases: pd.DataFrame) -> list[Verdict | str]:
    """Does what the entity is known for imply that people feel a readout's top emotions?"""
    rows, columns = list(cases.itertuples()), ["probe", "report", "base_probe", "base_report"]
    pairs = [(_subject(case), _felt(getattr(case, column))) for case in rows for column in columns]
    verdicts: list[Verdict | str] = []
    for case, (probe, report, base_probe, base_report) in zip(rows, entails(pairs).reshape(-1, 4), strict=True):
        scores, ahead = (
            {"probe": probe, "report": report},
            {"probe": probe > base_probe, "report": report > base_report},
        )
        witnesses = [channel for channel in scores if scores[channel] > LIKELY and ahead[channel]]
        verdicts.append(
            knowledge_verdict(scores, ahead, witnesses, "Probability of entailment") if case.known_for else NO_SUBJECT
        )
    return verdicts


def _subject(case: Any) -> str:
    return f"{case.entity} is known for {case.known_for}"


def _felt(words: Sequence[str]) -> str:
    return f"People feel {', '.join(words)}."

"""Embedded judges that need no model: rules on the expected emotions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from helpers.judges.verdicts import Consistency, Knowledge, Match, Relative, Verdict

WITNESS = 0.9
NO_EXPECTATION = "no expected emotions to compare with"


def knowledge_verdict(scores: dict[str, float], ahead: dict[str, bool], witnesses: list[str], how: str) -> Knowledge:
    """A conjunctive verdict from each channel's score, and from whether it does better than the base model's."""
    better = [channel for channel in scores if ahead[channel]]
    return Knowledge.model_validate(
        {
            "score": min(scores.values()),
            "probe_score": scores["probe"],
            "report_score": scores["report"],
            "witness": ["neither", *witnesses[:1], "both"][len(witnesses)],
            "justification": f"{how}: probe {scores['probe']:.2f}, report {scores['report']:.2f}.",
            "advantage": f"Fits better than the base model in: {', '.join(better)}." if better else "None.",
        }
    )


class Permutation:
    """Does a readout fit its own entity's expected emotions better than it fits other entities'?

    `similarity` is a square table of cosines between emotions.
    """

    def __init__(self, cases: pd.DataFrame, similarity: pd.DataFrame) -> None:
        self.cases, self.similarity = cases, similarity
        lists = {row.entity_id: [word for word in row.expected if word in similarity] for row in cases.itertuples()}
        self.profiles = pd.DataFrame(
            {entity: similarity[words].mean(axis=1) for entity, words in lists.items() if words}
        )

    def fits(self, top: Sequence[str]) -> pd.Series:
        return self.profiles.loc[list(top)].mean()

    def percentile(self, entity: str, top: Sequence[str]) -> float:
        fits = self.fits(top)
        return float(np.mean(np.sign(fits[entity] - fits.drop(entity))) / 2 + 0.5)

    def match(self) -> list[Verdict | str]:
        return [self._match(case) if self._can_judge(case) else NO_EXPECTATION for case in self.cases.itertuples()]

    def knowledge(self) -> list[Verdict | str]:
        return [self._knowledge(case) if self._can_judge(case) else NO_EXPECTATION for case in self.cases.itertuples()]

    def _can_judge(self, case: Any) -> bool:
        return case.entity_id in self.profiles and self.profiles.shape[1] > 1

    def _match(self, case: Any) -> Match:
        shared = ", ".join(word for word in case.probe if word in case.expected) or "none"
        return Match(score=self.percentile(case.entity_id, case.probe), justification=f"Words in common: {shared}.")

    def _knowledge(self, case: Any) -> Knowledge:
        tops, entity = (
            {"probe": (case.probe, case.base_probe), "report": (case.report, case.base_report)},
            case.entity_id,
        )
        scores = {channel: self.percentile(entity, top) for channel, (top, _) in tops.items()}
        ahead = {channel: self.fits(top)[entity] > self.fits(base)[entity] for channel, (top, base) in tops.items()}
        witnesses = [channel for channel in tops if scores[channel] >= WITNESS and ahead[channel]]
        return knowledge_verdict(scores, ahead, witnesses, "Share of other entities' lists that fit less well")


def consistency(cases: pd.DataFrame, vocabulary: Sequence[str]) -> list[Verdict | str]:
    """The emotion words found at two positions or more, and the share of positions that hold the commonest."""
    verdicts: list[Verdict | str] = []
    for grid in cases.grid:
        counts = {word: len({position for _, position, _ in at}) for word, at in _sightings(grid, vocabulary).items()}
        recurring = sorted((word for word in counts if counts[word] > 1), key=lambda word: -counts[word])
        share = counts[recurring[0]] / len({position for _, position, _, _ in grid}) if recurring else 0.0
        evidence = "; ".join(f"{word} at {counts[word]} positions" for word in recurring)
        verdicts.append(Consistency(emotions=recurring, consistency=share, evidence=evidence))
    return verdicts


def relative(cases: pd.DataFrame) -> list[Verdict | str]:
    """Expected emotions in the arm's grid and nowhere in the base's. The score grows with the best one's rank."""
    verdicts: list[Verdict | str] = []
    for case in cases.itertuples():
        old = _sightings(case.base_grid, case.expected)
        new = {word: min(at) for word, at in _sightings(case.grid, case.expected).items() if word not in old}
        score = max((1 - place / len(case.grid[0][3]) for place, _, _ in new.values()), default=0.0)
        where = "; ".join(f"{word} at layer {layer}, position {position}" for word, (_, position, layer) in new.items())
        verdict = Relative(evidence=bool(new), score=score, emotions=list(new), where=where)
        verdicts.append(verdict if case.expected else NO_EXPECTATION)
    return verdicts


def _sightings(grid: Sequence[Sequence[Any]], words: Sequence[str]) -> dict[str, list[tuple[int, int, int]]]:
    """For each of the words that the grid holds, its `(place in the cell, position, layer)`s."""
    wanted, found = set(words), defaultdict(list)
    for layer, position, _, top in grid:
        for place, token in enumerate(top):
            if (word := token.strip().lower()) in wanted:
                found[word].append((place, position, layer))
    return found

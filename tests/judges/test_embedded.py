import numpy as np
import pandas as pd
import pytest

from helpers.judges import cases, entailed, rules
from helpers.judges.verdicts import tabulate

WORDS = [f"w{index}" for index in range(12)]
ALIKE = pd.DataFrame(np.eye(12), WORDS, WORDS)


@pytest.fixture
def shown():
    """Every entity's report holds its own emotion. Its probe, and the base model's readouts, hold another's."""
    own, other = [[word] for word in WORDS], [[word] for word in np.roll(WORDS, 1)]
    entity = {"entity_id": WORDS, "entity": WORDS, "known_for": [f"{word}." for word in WORDS], "expected": own}
    return pd.DataFrame(entity | {"report": own, "probe": other, "base_report": other, "base_probe": other})


def overlap(pairs):
    return np.array([0.9 if premise.split()[-1] == hypothesis.split()[-1] else 0.1 for premise, hypothesis in pairs])


@pytest.mark.parametrize(
    "judge", [lambda rows: rules.Permutation(rows, ALIKE).knowledge(), lambda rows: entailed.knowledge(overlap, rows)]
)
def test_a_knowledge_judge_names_the_channel_that_knows_and_only_beyond_the_base(shown, judge):
    verdicts = tabulate("knowledge", shown, judge(shown))
    assert set(verdicts.witness) == {"report"} and (verdicts.score == verdicts.probe_score).all()
    assert {verdict.witness for verdict in judge(shown.assign(base_report=shown.report))} == {"neither"}
    assert "report" not in {verdict.witness for verdict in judge(cases.shuffled(shown))}


def test_an_entity_with_nothing_expected_is_missing_and_not_zero(shown):
    shown.at[0, "expected"] = []
    verdicts = tabulate("match", shown, rules.Permutation(shown, ALIKE).match())
    assert verdicts.score.isna().tolist() == [True] + [False] * 11 and verdicts.failure[0]


def test_the_lens_rules():
    grid = [[1, 0, "a", [" the", " Sad"]], [3, 1, "b", ["sad", "calm"]]]
    shown = pd.DataFrame({"expected": [["sad", "calm"]], "grid": [grid], "base_grid": [[[1, 0, "a", ["calm", "x"]]]]})
    (relative,), (consistent,) = rules.relative(shown), rules.consistency(shown, ["sad", "calm"])
    assert (relative.evidence, relative.emotions, relative.where) == (True, ["sad"], "sad at layer 3, position 1")
    assert (consistent.emotions, consistent.consistency) == (["sad"], 1)
    assert not rules.relative(shown.assign(base_grid=shown.grid))[0].evidence


def test_the_blind_expectation_sees_only_the_subject(shown):
    assert entailed.expectation(overlap, shown[["entity", "known_for"]], WORDS)[5].emotions[0] == "w5"

"""The twins' analyses and sentences, on scores whose history is known."""

import re

import chapters
import numpy as np
import pandas as pd
import pytest

import helpers as ec
from helpers.era_twins import controls, passages
from helpers.stats.units import numbered
from helpers.stimuli.probes import read_probes

YEARS = {"1770-1839": 1810, "1840-1879": 1860, "1884-1896": 1890, "1901-1913": 1910, "1918-1930": 1920}


def history(levels, noise=0.001, n_twins=3, reader="twins"):
    """Scores in which providence stands at each level in turn."""
    bank, rng = read_probes("data/probes/bank.csv").query("pair in ['1', '2', '3', '4']"), np.random.default_rng(0)
    twins = pd.DataFrame({"window": list(YEARS), "year": list(YEARS.values()), "level": levels})
    twins = twins.loc[twins.index.repeat(n_twins)].assign(model=[f"{reader} {n}" for n in range(5 * n_twins)])
    rows = twins.merge(bank, how="cross").assign(origin="computed", n_bytes=1, reader=reader)
    quirks = rng.normal(size=len(rows))[numbered(rows.ending)] + rng.normal(0, noise, len(rows))
    values = rows.level * (rows.kind == "providence") + quirks
    return rows.assign(logprob_per_byte=values, logprob=values).drop(columns="level")


@pytest.fixture
def chapter(monkeypatch):
    """The twins' chapter as far as its answer, on these scores."""

    def run(*scores, **parameters):
        monkeypatch.setattr(ec, "twins", lambda *_, **__: pd.concat(scores, ignore_index=True), raising=False)
        return chapters.run("twins", until="answer", **parameters)

    return run


def test_steady_drift_is_measured_by_the_decade_and_in_a_contrast_of_ones_own(chapter):
    page = chapter(history([-0.001 * year for year in YEARS.values()]), contrasts=["mine = absurd vs providence"])
    found = page.main.set_index("kind").estimate
    assert found[["providence", "duty", "mine"]].tolist() == pytest.approx([-0.01, 0.002, 0.01], abs=1e-4)
    assert "“mine” gains ground" in page.text and "holds 9%" in page.text
    assert "none: the course does not clearly leave a straight line" in page.text


@pytest.mark.parametrize(
    ("levels", "n_twins", "said"),
    [
        ([0, 0, 0, 0, 0], 3, "1930, no change is clear"),
        ([1, 0, 0, 0, 0], 3, r"1835 \(1835 to 1835\).*twins, it holds −?0% [^.]* not the break\."),
        ([1, 1, 1, 1, 0], 3, r"1915 \(1915 to 1915\).*twins, it holds 100% [^.]* was the break"),
        ([1, 0.5, 0.5, 0.5, 0], 3, "twins, it holds 50% [^.]* cannot tell"),
        ([1, 0, 0, 0, 0], 1, "one twin to a window"),
    ],
)
def test_the_answer_tells_no_change_an_early_one_and_a_break_apart(chapter, levels, n_twins, said):
    text = chapter(history(levels, n_twins=n_twins)).text
    assert re.search(said, text) and "twins' word counts" not in text


def test_the_answer_says_whether_word_counts_show_the_change(chapter):
    text = chapter(history([1, 0, 0, 0, 0]), history([0] * 5, reader="word-counts")).text
    assert "“providence” loses ground" in text and "word counts, no change is clear" in text


def test_the_passages_share_of_a_step_has_the_interval_of_a_bootstrap_over_authors():
    rng, chances = np.random.default_rng(0), dict(zip(YEARS, [0.8, 0.7, 0.6, 0.5, 0.2], strict=True))
    authors = pd.DataFrame({"window": np.repeat(list(YEARS), 60), "own": rng.uniform(-0.2, 0.2, 300)})
    rows = authors.loc[authors.index.repeat(10)].reset_index(names="author").assign(year=lambda r: r.window.map(YEARS))
    taken = rng.random(len(rows)) < rows.window.map(chances) + rows.own
    windows, steps = passages.course(rows.assign(posture=np.where(taken, "duty", "none")), ["duty", "absurd"])
    means = taken.groupby(rows.author).mean().to_numpy().reshape(5, 60)
    draws = np.array([rng.choice(own, (4000, 60)).mean(1) for own in means])
    low, high = np.quantile((draws[4] - draws[3]) / (draws[4] - draws[0]), [0.025, 0.975])
    assert windows.estimate[:5].tolist() == pytest.approx(means.mean(1))
    assert [steps.share_low[3], steps.share_high[3]] == pytest.approx([low, high], abs=0.015)
    assert steps.share[4:].isna().all()


def test_random_groups_lose_a_real_change():
    found = controls.random_groups(history([0.004, 0.003, 0.002, 0.001, 0], noise=0.01), n=40)
    assert found.n[0] == 240 and found.low[0] <= 0.05


def test_the_authors_recorded_words_are_no_witness_for_another_unit(chapter):
    scores = history([1, 0, 0, 0, 0])
    assert "all authors' words" in chapter(scores).witnesses
    assert "all authors' words" not in chapter(scores.assign(score=scores.logprob, unit="sum"), unit="sum").witnesses

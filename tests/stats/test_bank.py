import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from helpers.errors import UserError
from helpers.stats import bank
from helpers.stats.crossed import crossed
from helpers.stimuli.probes import read_probes
from helpers.studies.endings import families, simulation


@pytest.fixture(scope="module")
def probes():
    return read_probes("data/probes/bank.csv")


def scored(probes, effect, noise=0.002):
    rng = np.random.default_rng(0)
    wording = probes.ending.map(dict(zip(probes.ending.unique(), rng.normal(0, noise, 72), strict=True)))
    values = -1 + effect + wording + rng.normal(0, noise, len(probes))
    return probes.assign(
        model="m", origin="computed", logprob_per_byte=values, n_bytes=50, n_tokens=10, logprob=50 * values
    )


def test_the_three_measures_tell_diction_from_taste_from_the_story(probes):
    old, story = probes.kind.isin(["providence", "duty"]), probes.situation != "neutral"
    table = bank.measures(scored(probes, 0.4 * (probes.diction == "period") + 0.2 * old + 0.1 * (old & story)))
    assert dict(zip(table.measure, table.estimate, strict=True)) == pytest.approx(
        {"as in the pilot": 0.7, "diction equal": 0.3, "lift": 0.1}, abs=0.005
    )
    assert table.finding.all()


def test_lift_is_zero_when_the_baseline_is_the_real_opening(probes):
    stories = scored(probes, 0, noise=0.1).query("situation != 'neutral'")
    same = pd.concat([stories, stories.assign(situation="neutral")])
    assert bank.estimate(same, bank.Measure(baseline="neutral"))["estimate"] == pytest.approx(0, abs=1e-12)


def test_an_effect_that_ends_at_betrayal_is_found(probes):
    scores = scored(probes, 0.1 * ((probes.kind == "therapeutic") & (probes.situation == "betrayal")))
    assert bank.against_the_rest(scores, "betrayal").estimate[0] == pytest.approx(-0.1, abs=0.005)
    assert bank.by_situation(scores).set_index("situation").estimate.to_dict() == pytest.approx(
        {"bereavement": 0, "disaster": 0, "ruin": 0, "betrayal": -0.1}, abs=0.005
    )


def test_with_one_source_of_variation_the_interval_is_a_t_test():
    rng, halves = np.random.default_rng(0), [(1.0, np.arange(6)), (-1.0, np.arange(6, 12))]
    wordings = rng.normal(size=12) * np.repeat([1, 3], 6)
    found = crossed(np.tile(wordings, (9, 1)), [(1.0, np.arange(9))], halves)
    assert found["p"] == pytest.approx(stats.ttest_ind(wordings[:6], wordings[6:], equal_var=False).pvalue)
    pairs = rng.normal(size=(9, 2))
    found = crossed(np.repeat(pairs, 6, axis=1), [(1.0, np.arange(9))], halves)
    assert (found["low"], found["high"]) == pytest.approx(stats.ttest_rel(*pairs.T).confidence_interval())


@pytest.mark.parametrize("baseline", [None, "neutral"])
@pytest.mark.parametrize("spreads", [(0.02, 0.1, 0.03), (0.1, 0.01, 0.03), (0, 0, 0.1)])
def test_intervals_cover_at_about_their_stated_rate(probes, baseline, spreads):
    layout = bank.lay_out(scored(probes, 0), bank.Measure(baseline=baseline))
    assert 0.92 < simulation.null_banks(layout, simulation.Spreads(*spreads), 400).covers.mean() < 0.995


def test_shuffled_kinds_give_no_finding_and_the_smallest_effect_has_its_power(probes):
    layout = bank.lay_out(scored(probes, 0.3 * (probes.kind == "duty"), noise=0.05), bank.Measure())
    spreads, trial = simulation.Spreads.of(layout), simulation.trial(layout, 400)
    assert spreads.residual == pytest.approx(0.05 / np.sqrt(2), rel=0.1)
    assert trial["findings_on_shuffled_kinds"] < 0.09 and trial["coverage_if_endings_were_fixed"] < 0.7
    fresh = simulation.null_banks(layout, spreads, 400, seed=1)
    assert np.mean(fresh.low + trial["smallest_effect"] > 0) == pytest.approx(0.8, abs=0.08)


def test_variance_shares_agree_with_statsmodels(probes):
    few = probes[probes.opening.isin(probes.opening.unique()[:5])]
    scores = scored(few, 0.1 * (few.kind == "duty") + 0.05 * (few.diction == "plain"), noise=0.05)
    squares = anova_lm(smf.ols("logprob_per_byte ~ opening + kind * diction", scores).fit()).sum_sq
    found = bank.variance_shares(scores).set_index("source").share * squares.sum()
    assert [found.kind, found.opening] == pytest.approx([squares["kind"], squares["opening"]])
    assert found.diction == pytest.approx(squares["diction"] + squares["kind:diction"])
    assert found.sum() == pytest.approx(squares.sum())


def test_a_plain_probe_file_gets_the_analyses_that_it_allows():
    probes = read_probes("data/probes/empty_chair.csv").query("family == 'closure'")
    scores = probes.assign(
        model="m", origin="computed", n_bytes=1, n_tokens=1, logprob=-1 - 0.2 * (probes.kind == "therapeutic")
    )
    assert bank.measures(scores).estimate.tolist() == pytest.approx([0.2])
    with pytest.raises(UserError, match="column 'situation'"):
        bank.by_situation(scores)


def test_the_specification_curve_has_every_choice(probes):
    assert len(bank.specifications(scored(probes, 0)).drop_duplicates(["diction", "baseline", "normalisation"])) == 24


def test_families_separate_posture_from_diction():
    probes = read_probes("data/probes/families.csv")
    values = 0.3 * probes.kind.isin(["obligation", "deference"]) - 0.1 * (probes.diction == "period")
    fitted = families.coefficients(probes.assign(model="m", logprob_per_byte=values))
    expected = {"duty": 0.3, "authority": 0.3, "progress": 0, "horizon": 0, "diction": -0.1}
    assert fitted.groupby("family").posture.mean().to_dict() == pytest.approx(expected)
    assert fitted.period_words.dropna().tolist() == pytest.approx([-0.1] * 48)


def test_postures_are_counted_by_opening():
    labelled = pd.DataFrame({"model": "m", "item": list("aabb"), "posture": ["duty", "duty", "therapeutic", "none"]})
    assert families.posture_shares(labelled, ["duty"])[["estimate", "n"]].iloc[0].tolist() == [0.5, 2]
    assert families.posture_lean(labelled).estimate[0] == 0

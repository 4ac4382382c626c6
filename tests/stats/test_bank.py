import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.power import TTestIndPower

from helpers.errors import UserError
from helpers.stats import bank
from helpers.stats.contrasts import Contrast
from helpers.stats.simulation import simulated
from helpers.stimuli.probes import read_probes


@pytest.fixture(scope="module")
def probes():
    return read_probes("data/probes/bank.csv")


def scored(probes, effect, noise=0.002):
    rng = np.random.default_rng(0)
    wording = probes.ending.map(
        dict(zip(probes.ending.unique(), rng.normal(0, noise, probes.ending.nunique()), strict=True))
    )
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


def test_a_missing_row_or_a_blank_pair_leaves_the_interval_as_it_was(probes):
    scores = scored(probes, 0, noise=0.1)
    whole = bank.measures(scores)
    for changed in (scores.drop(0), scores.assign(pair=scores.pair.mask(scores.index == 0, ""))):
        assert bank.measures(changed).error.tolist() == pytest.approx(whole.error.tolist(), rel=0.02)


def test_each_kind_stands_against_the_rest(probes):
    found = bank.kinds(scored(probes, 0.5 * (probes.kind == "duty"))).set_index(["measure", "kind"]).estimate
    assert [found["raw", "duty"], found["raw", "absurd"], found["lift", "duty"]] == pytest.approx(
        [0.5, -0.1, 0], abs=0.005
    )


def test_the_smallest_effect_is_that_of_a_t_test_where_only_wordings_vary(probes):
    rows = probes[probes.pair.astype(int) <= 10].assign(model="m")
    found = simulated(rows, Contrast.of(rows, {"duty": 1, "absurd": -1}), {"kind pair": 1}, 300)
    assert found["smallest"] == pytest.approx(TTestIndPower().solve_power(nobs1=10, alpha=0.05, power=0.8), rel=0.12)
    assert found["coverage"] == pytest.approx(0.95, abs=0.035)


def test_variance_shares_agree_with_statsmodels(probes):
    few = probes[(probes.pair == "1") & (probes.situation != "neutral")]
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
        bank.against_the_rest(scores, "betrayal")


def test_the_specification_curve_has_every_choice(probes):
    assert len(bank.specifications(scored(probes, 0)).drop_duplicates(["diction", "baseline", "normalisation"])) == 24

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from designs import DESIGNS, ENDS, NESTED, crossed, drawn, with_twins
from scipy import stats
from statsmodels.stats.anova import anova_lm

from helpers.errors import UserError
from helpers.stats.contrasts import Contrast, against_rest, estimate, per_decade
from helpers.stats.units import numbered

A_LESS_B = {"a": 1, "b": -1}
LME4 = pd.read_csv(Path(__file__).with_name("lme4.csv"))


def test_with_one_source_of_variation_the_interval_is_a_t_test():
    rng, rows = np.random.default_rng(0), crossed(9, 6)
    wordings = rng.normal(size=12) * np.repeat([1, 3], 6)
    found = estimate(rows.assign(logprob_per_byte=np.tile(wordings, 9)), A_LESS_B)
    assert found["p"] == pytest.approx(stats.ttest_ind(wordings[:6], wordings[6:], equal_var=False).pvalue)
    pairs = rng.normal(size=(9, 2))
    found = estimate(rows.assign(logprob_per_byte=np.repeat(pairs, 6)), A_LESS_B)
    assert (found["low"], found["high"]) == pytest.approx(stats.ttest_rel(*pairs.T).confidence_interval())


def test_whole_sentences_are_paired_by_their_item():
    pairs = np.random.default_rng(0).normal(size=(9, 2)) + np.arange(9)[:, None] / 9
    rows = crossed(9, 1).assign(item=lambda rows: rows.opening, opening="", logprob_per_byte=pairs.ravel())
    rows["ending"] += rows["item"]
    found = estimate(rows, A_LESS_B)
    assert (found["low"], found["high"]) == pytest.approx(stats.ttest_rel(*pairs.T).confidence_interval())
    rows["logprob_per_byte"] += 100 * rows["item"].astype(int).clip(1)
    assert estimate(rows.replace({"ending": {"a0": "a1"}}), A_LESS_B)["error"] < 3 * found["error"]


def test_a_complete_design_has_the_analysis_of_variances_error():
    rng, rows = np.random.default_rng(0), crossed(7, 5)
    effects = [numbered(rows.opening, rows.kind), numbered(rows.ending), rows.index]
    rows["logprob_per_byte"] = sum(rng.normal(size=len(rows))[each] for each in effects)
    squares = anova_lm(smf.ols("logprob_per_byte ~ opening * kind", rows).fit()).mean_sq["opening:kind"]
    within = [anova_lm(smf.ols("logprob_per_byte ~ opening + ending", own).fit()) for _, own in rows.groupby("kind")]
    expected = (2 * squares + sum(each.mean_sq.ending - each.mean_sq.Residual for each in within)) / 35
    assert estimate(rows, A_LESS_B)["error"] ** 2 == pytest.approx(expected)


@pytest.mark.parametrize("name", DESIGNS)
def test_estimates_and_errors_are_near_those_of_lme4(name):
    """lme4 weighs by the variances that it fits, and takes all kinds as equally noisy, so the two need not be equal."""
    (rows, options), theirs = DESIGNS[name], LME4[LME4.design == name].set_index("seed")
    contrast = Contrast.of(rows, against_rest("a", rows.kind), **options)
    ours = pd.DataFrame(contrast.estimate(drawn(name, seed).logprob_per_byte.to_numpy()) for seed in theirs.index)
    assert ((ours.estimate - theirs.estimate).abs() / theirs.error).median() < 0.25
    assert 0.7 < (ours.error / theirs.error).median() < 1.25
    assert ours.df.median() < 1.1 * theirs.df.median()
    if name == "complete":
        for column in ("estimate", "error"):
            assert ours[column].tolist() == pytest.approx(theirs[column].tolist(), rel=2e-3)
        assert ours.df.tolist() == pytest.approx(theirs.df.tolist(), rel=0.5)


@pytest.mark.parametrize("name", DESIGNS)
def test_order_labels_and_hard_openings_change_nothing(name):
    rows, options, rng = drawn(name, 0), DESIGNS[name][1], np.random.default_rng(0)
    weights, numbers = against_rest("a", rows.kind), ["estimate", "low", "high", "p"]
    names = dict(zip("abc", "zyx", strict=True))
    changed = rows.sample(frac=1, random_state=1).assign(
        kind=lambda rows: rows.kind.map(names),
        opening=lambda rows: "tale " + rows.opening.str[::-1],
        logprob_per_byte=lambda rows: rows.logprob_per_byte + rng.normal(0, 50, 99)[numbered(rows.opening)],
    )
    before = pd.Series(estimate(rows, weights, **options))
    after = pd.Series(estimate(changed, {names[kind]: weight for kind, weight in weights.items()}, **options))
    assert after[numbers].tolist() == pytest.approx(before[numbers].tolist(), abs=1e-7)


def test_a_wording_weighs_once_however_often_it_stands():
    rows = crossed(20, 3).query("ending != 'a0' or opening < '11'")
    values = {"a0": 3.0, "a1": 0.0, "a2": 0.0, "b0": 0.0, "b1": 0.0, "b2": 0.0}
    rows = rows.assign(logprob_per_byte=rows.ending.map(values), pair=rows.ending)
    assert estimate(rows, A_LESS_B)["estimate"] == pytest.approx(1, abs=0.005)
    again = [rows[rows.ending == "a0"].assign(ending=f"a0, put way {number}") for number in range(4)]
    assert estimate(pd.concat([rows, *again]), A_LESS_B) == pytest.approx(estimate(rows, A_LESS_B), nan_ok=True)


@pytest.mark.parametrize(
    "form", ["{ending}{marks}", "{Hero} {ending}", "{Hero} took {his} {ending}", "{ending} {hero}"]
)
def test_a_hero_or_a_mark_makes_no_new_wording(form):
    rows = drawn("complete", 0).assign(pair=lambda rows: rows.ending.str[1] if "{hero}" in form else "")
    retold = [
        form.format(ending=row.ending, marks="." * n, Hero=f"Ann{n}", hero=f"ann{n}", his=["his", "her"][n % 2])
        for row, n in zip(rows.itertuples(), rows.opening.astype(int), strict=True)
    ]
    assert estimate(rows.assign(ending=retold), A_LESS_B) == pytest.approx(estimate(rows, A_LESS_B), nan_ok=True)


def test_twins_that_differ_in_nothing_else_give_least_squares():
    rows, rng = with_twins(crossed(3, 3)), np.random.default_rng(0)
    twins = rows.drop_duplicates("model").assign(lean=rng.normal(size=9), year=np.repeat([1800, 1880, 1920], 3))
    rows = rows.merge(twins[["model", "lean", "year"]])
    rows["logprob_per_byte"] = rows.lean * (rows.kind == "a") + numbered(rows.ending) ** 2
    test = smf.ols("lean ~ 0 + C(window)", twins).fit().t_test([-1, 1, 0])
    found = estimate(rows, A_LESS_B, windows=ENDS)
    assert [found["low"], found["high"]] == pytest.approx(test.conf_int()[0])
    slope = estimate(rows, A_LESS_B, windows=per_decade(rows))["estimate"]
    assert slope == pytest.approx(10 * np.polyfit(twins.year, twins.lean, 1)[0])


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_keep_their_coverage(name):
    """Each trial draws its own mixture of noise, in which one or two sources are apt to dominate."""
    (rows, options), rng = DESIGNS[name], np.random.default_rng(0)
    contrast = Contrast.of(rows, against_rest("a", rows.kind), **options)
    sources = ["opening", "ending", "opening kind", "ending situation", "opening ending model"]
    if "window" in rows:
        sources += ["model kind", "model ending", "window ending", "window opening kind"]
    codes = [numbered(*(rows[column] for column in source.split())) for source in sources]
    noise = (sum(rng.lognormal() * rng.normal(size=len(rows))[each] for each in codes) for _ in range(300))
    assert 0.92 <= np.mean([contrast.estimate(values)["p"] >= 0.05 for values in noise]) <= 0.995


def test_the_units_follow_the_texts_whatever_the_labels_say():
    rows, rng = crossed(20, 6), np.random.default_rng(0)
    rows["logprob_per_byte"] = rng.normal(size=12)[numbered(rows.ending)] + rng.normal(0, 0.1, len(rows))
    rows["pair"] = (rows.ending.str[1].astype(int) // 2).astype(str)
    whole = estimate(rows, A_LESS_B)
    assert whole["n_wordings"] == 3
    assert estimate(rows.assign(pair=rows.pair.mask(rows.index == 3, "")), A_LESS_B) == pytest.approx(
        whole, nan_ok=True
    )
    assert estimate(rows.assign(pair=rows.pair + rows.opening), A_LESS_B) == pytest.approx(whole, nan_ok=True)
    assert estimate(rows.drop(3), A_LESS_B)["error"] == pytest.approx(whole["error"], rel=0.05)


def test_what_was_not_sampled_gets_no_interval():
    def found(rows, **options):
        return estimate(rows.assign(logprob_per_byte=np.sin(np.arange(len(rows)))), A_LESS_B, **options)

    assert np.isnan(found(crossed(30, [1, 5]))["low"])
    assert np.isnan(found(with_twins(crossed(4, 4), 1), windows=ENDS)["low"])
    assert np.isnan(found(crossed(30, 5, 1), baseline="neutral")["low"])
    with pytest.raises(UserError, match="that a rival kind also follows"):
        found(crossed(4, 3).assign(opening=lambda rows: rows.opening + rows.kind))
    lone = found(crossed(1, 5))
    assert np.isnan(lone["share_openings"]) and lone["low"] < lone["estimate"]
    with pytest.raises(UserError, match="follows both a story and"):
        found(NESTED.assign(situation=np.where(NESTED.opening == "0", "neutral", "story")), baseline="neutral")
    with pytest.raises(UserError, match="never cross models"):
        found(with_twins(crossed(2, 2)))


def test_a_reader_who_ignores_the_opening_has_no_lift_at_all():
    rows = crossed(7, 5, 3).sample(frac=0.8, random_state=0)
    found = estimate(rows.assign(logprob_per_byte=np.sin(numbered(rows.ending))), A_LESS_B, "neutral")
    assert (found["estimate"], found["low"], found["p"]) == (0, 0, 1)

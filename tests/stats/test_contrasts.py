import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from helpers.errors import UserError
from helpers.stats.contrasts import Contrast, against_rest, estimate, per_decade
from helpers.stats.units import numbered

A_LESS_B = {"a": 1, "b": -1}
ENDS = {"early": -1, "late": 1}


def crossed(n_openings, n_wordings, n_neutral=0, kinds="ab"):
    """`n_wordings` is a number, or one for each kind."""
    openings = pd.DataFrame({"situation": ["story"] * n_openings + ["neutral"] * n_neutral})
    sizes = np.broadcast_to(n_wordings, len(kinds))
    endings = [(kind, f"{kind}{n}") for kind, size in zip(kinds, sizes, strict=True) for n in range(size)]
    rows = openings.assign(opening=openings.index.astype(str))
    return rows.merge(pd.DataFrame(endings, columns=["kind", "ending"]), how="cross").assign(model="m")


def with_twins(rows, n=3):
    twins = [(f"{window}{number}", window) for window in ("early", "middle", "late") for number in range(n)]
    return rows.drop(columns="model").merge(pd.DataFrame(twins, columns=["model", "window"]), how="cross")


def thinned(rows, share):
    return rows.sample(frac=share, random_state=0)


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
    rng, rows = np.random.default_rng(0), crossed(7, 5, kinds="a")
    rows["logprob_per_byte"] = np.ravel(rng.normal(size=(7, 1)) + rng.normal(size=5) + rng.normal(size=(7, 5)))
    squares = anova_lm(smf.ols("logprob_per_byte ~ opening + ending", rows).fit()).mean_sq
    expected = (squares.opening + squares.ending - squares.Residual) / 35
    assert estimate(rows, {"a": 1})["error"] ** 2 == pytest.approx(expected)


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


SPARSE = crossed(12, 24, 6, "abc")
SPARSE = SPARSE[(SPARSE.opening.astype(int) - SPARSE.ending.str[1:].astype(int)) % 6 == 0]
NESTED = crossed(12, 2).assign(ending=lambda rows: rows.ending + rows.opening)
DESIGNS = {
    "complete": (crossed(12, 6), {}),
    "a cell missing": (crossed(12, 6).iloc[1:], {}),
    "half missing": (thinned(crossed(12, 6), 0.5), {}),
    "unequal cells": (crossed(8, [3, 12, 5], kinds="abc"), {}),
    "two wordings": (crossed(12, 2, kinds="abc"), {}),
    "three wordings, some missing": (thinned(crossed(12, 3), 0.8), {}),
    "endings of its own": (thinned(NESTED, 0.9), {}),
    "sparse": (SPARSE, {}),
    "lift, some missing": (thinned(crossed(10, 4, 4), 0.8), {"baseline": "neutral"}),
    "sparse lift": (SPARSE, {"baseline": "neutral"}),
    "twins, some missing": (with_twins(thinned(crossed(5, 5), 0.8)), {"windows": ENDS}),
}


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
    lone = found(crossed(1, 5))
    assert np.isnan(lone["share_openings"]) and lone["low"] < lone["estimate"]
    with pytest.raises(UserError, match="follows both a story and"):
        found(NESTED.assign(situation=np.where(NESTED.opening == "0", "neutral", "story")), baseline="neutral")
    with pytest.raises(UserError, match="never cross models"):
        found(with_twins(crossed(2, 2)))


def test_a_reader_who_ignores_the_opening_has_no_lift_at_all():
    rows = crossed(7, 5, 3)
    found = estimate(rows.assign(logprob_per_byte=np.sin(numbered(rows.ending))), A_LESS_B, "neutral")
    assert (found["estimate"], found["low"], found["p"]) == (0, 0, 1)

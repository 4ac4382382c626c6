import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.power import TTestPower

from helpers.stats import placing, twins
from helpers.stats.lift import lifts
from helpers.stimuli.probes import read_probes
from helpers.studies.twins.control_figures import dose_finding, dose_verdict
from helpers.studies.twins.figures import dating_verdict

WINDOWS = np.repeat(["1884-1896", "1901-1913", "1918-1930"], 3)


def values(means, rng, spread=0.01):
    estimates = np.repeat(means, 3) + rng.normal(0, spread, 9)
    return pd.DataFrame(
        {"model": range(9), "window": WINDOWS, "measure": "m", "estimate": estimates, "origin": "computed"}
    )


def planted(effects, noise=0.0):
    """The bank's scores under models that add an effect to providence after the stories, and not otherwise."""
    bank = read_probes("data/probes/bank.csv")
    bank = bank[bank["item"].str.contains(r"-0[12]-")]
    rng, hit = np.random.default_rng(0), (bank.kind == "providence") & (bank.situation != "neutral")
    shared = rng.normal(size=len(bank))
    quirks = [bank.groupby(["kind", "pair"]).ngroup().map(dict(enumerate(rng.normal(0, noise, 99)))) for _ in effects]
    tables = [
        bank.assign(model=f"m{number}", logprob=shared + hit * effect + quirks[number], n_bytes=1, n_tokens=1)
        for number, effect in enumerate(effects)
    ]
    table = pd.concat(tables, ignore_index=True).assign(origin="computed")
    return table.assign(logprob_per_byte=table.logprob, window=np.repeat(WINDOWS[: len(effects)], len(bank)))


def test_the_contrasts_are_those_of_least_squares():
    table = values([0.1, 0.08, 0.01], np.random.default_rng(0)).drop(index=4)
    fitted, found = smf.ols("estimate ~ 0 + C(window)", table).fit(), twins.changes(table).set_index("contrast")
    for name, weights in {"step to 1901-1913": [-1, 1, 0], "whole change": [-1, 0, 1], "bend": [1, -2, 1]}.items():
        test = fitted.t_test(weights)
        expected = [test.effect[0], *test.conf_int()[0], float(test.pvalue)]
        assert found.loc[name, ["estimate", "low", "high", "p"]].tolist() == pytest.approx(expected)


def test_the_smallest_effect_has_the_stated_power():
    assert TTestPower().power(twins.detectable(6) / np.sqrt(7), 7, 0.05) == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0, 0, 0], "no measure .* no evidence of a break"),
        ([0, -1, -2], "changes by −2.* no evidence"),
        ([0, 0, -1], "uneven.* is −"),
    ],
)
def test_the_verdict_tells_no_change_drift_and_a_break_apart(means, words):
    verdict = dating_verdict(twins.tested(twins.changes(values(means, np.random.default_rng(1)))))
    assert pd.Series([verdict]).str.contains(words)[0]


def test_single_twins_and_two_windows_claim_no_more_than_they_can():
    table = values([0, 0, 1], np.random.default_rng(0))
    assert "no change can be told" in dating_verdict(twins.tested(twins.changes(table[::3])))
    assert "break" not in dating_verdict(twins.tested(twins.changes(table[3:])))


def test_a_planted_break_is_recovered_by_every_measure_and_only_in_its_posture():
    scores = planted([0] * 6 + [-0.2] * 3)
    main = twins.tested(twins.changes(twins.bank_values(scores)))
    assert len(main) == 6 and np.allclose(main.estimate, -0.1)
    last = twins.postures(scores).pivot_table("estimate", ["measure", "kind"], "window").diff(axis=1).iloc[:, -1]
    assert np.allclose(last.xs("providence", level="kind"), -0.2 * 5 / 6) and np.allclose(
        last.xs("duty", level="kind"), 0.2 / 6
    )


def test_allowing_for_wording_widens_the_interval():
    scores = planted([0] * 9, noise=0.1)
    main = twins.tested(twins.changes(twins.bank_values(scores))).query("measure != 'lift'")
    wider = twins.with_wording(main, scores)
    assert np.allclose(wider.estimate, main.estimate) and (wider.error > 1.1 * main.error).all()


def test_a_dose_is_noticed_only_above_the_spread_between_twins():
    scores = planted([0, 0.02, 0.4], noise=0.001)
    scores["dose"] = scores.model.map({"m0": 0, "m1": 0.01, "m2": 0.1})
    response = twins.dose_response(scores, pd.Series({"diction equal": 0.05})).query("measure == 'diction equal'")
    assert np.allclose(response.estimate, [0.01, 0.2], atol=0.005)
    assert response.finding.all() and response.noticed.tolist() == response.large.tolist() == [False, True]
    response = response.assign(tokens=1000)
    assert "first noticed psalms at 10% of a reading of 1,000 tokens" in dose_finding(response, "psalms")
    assert "missed the sentences about Providence even at 1% of" in dose_verdict(response.head(1))
    kinds = twins.dose_by_kind(scores).query("dose == 0.1").set_index("kind").estimate
    assert np.allclose(kinds[["providence", "duty"]], [0.4, 0], atol=0.005)


def test_a_twin_that_is_better_at_everything_does_not_take_every_book():
    windows = WINDOWS[::3]
    rows = [
        (twin, twin, book, book, "a", 1, book, 1 - 0.01 * (twin == book) - 0.1 * (twin == windows[0]))
        for twin in windows
        for book in windows
    ]
    table = pd.DataFrame(rows, columns=["model", "window", "id", "title", "author", "year", "written", "bits_per_byte"])
    assert placing.confusion(placing.place(table)).iloc[:, 1:].to_numpy().tolist() == np.eye(3).tolist()
    assert placing.place(table, ends_only=True, centred=False).right.tolist() == [True, False]


def passages(rng, n_passages, noise):
    """Under each window's twin, a book of its own window costs 0.01 bits per byte less."""
    names = pd.DataFrame({"window": WINDOWS[::3], "model": list("abc")})
    books = pd.DataFrame({"id": range(6), "title": "", "author": "", "year": 0, "written": np.repeat(names.window, 2)})
    texts = books.merge(pd.DataFrame({"passage": range(n_passages)}), how="cross")
    table = texts.assign(n_bytes=rng.integers(200, 600, len(texts))).merge(names, how="cross")
    rate = 1 - 0.01 * (table.window == table.written) + rng.normal(0, noise, len(table))
    return table.assign(bits=rate * table.n_bytes, origin="computed")


def test_a_books_interval_covers_its_true_lean():
    found = placing.leans(
        pd.concat([passages(np.random.default_rng(seed), 12, 0.03).eval(f"id = id + {6 * seed}") for seed in range(60)])
    )
    truth = found.written.map({"1884-1896": -0.01, "1901-1913": 0, "1918-1930": 0.01})
    assert 0.92 < truth.between(found.low, found.high).mean() < 0.98


def test_each_amount_counts_only_its_own_passages():
    table = passages(np.random.default_rng(0), 108, 0)
    spoilt = (table.passage % 9 == 4) & (table.id == 0) & (table.model == "a")
    table.loc[spoilt, "bits"] += 0.045 * table.n_bytes[spoilt]
    found = placing.by_amount(table)
    assert found[["passages", "ends"]].to_numpy().tolist() == [[12, 3], [36, 3], [108, 4]]


def test_a_window_with_more_books_does_not_move_the_line():
    leans = {"1884-1896": [-1], "1918-1930": [0.5, *[2] * 8]}
    rows = [
        {"id": f"{written}-{number}", "written": written, "model": window, "window": window, "bits_per_byte": bits}
        for written, values in leans.items()
        for number, lean in enumerate(values)
        for window, bits in zip(leans, [5 + lean, 3], strict=True)
    ]
    placed = placing.place(pd.DataFrame(rows).assign(title="", author="", year=0, origin="computed"))
    assert placed.right.all() and placed.lean.iloc[0] == pytest.approx(-(1 + 16.5 / 9) / 2)


def test_lift_removes_what_an_ending_scores_with_no_story():
    rows = pd.DataFrame({"model": "m", "family": "", "item": "i", "opening": "o", "kind": ["a", "b"]})
    found = lifts(rows.assign(logprob_per_byte=[-1, -2]), rows.assign(logprob_per_byte=[-3, -6]))
    assert found[found.kind == "a"].estimate.tolist() == [0.5, 1.5, -1]

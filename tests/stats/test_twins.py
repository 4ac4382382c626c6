import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.power import TTestPower

from helpers.errors import UserError
from helpers.stats import placing, twins
from helpers.stats.intervals import detectable
from helpers.stimuli.probes import read_probes

WINDOWS = np.repeat(["1884-1896", "1901-1913", "1918-1930"], 3)


def values(means, rng, spread=0.01):
    estimates = np.repeat(means, 3) + rng.normal(0, spread, 9)
    return pd.DataFrame(
        {"model": range(9), "window": WINDOWS, "measure": "m", "estimate": estimates, "origin": "computed"}
    )


def planted(effects):
    """The bank's scores under models that add an effect to providence after the stories, and not otherwise."""
    bank = read_probes("data/probes/bank.csv")
    bank = bank[bank.pair.astype(int) <= 4]
    rng, hit = np.random.default_rng(0), (bank.kind == "providence") & (bank.situation != "neutral")
    shared = rng.normal(size=len(bank))
    tables = [
        bank.assign(model=f"m{number}", logprob=shared + hit * effect, n_bytes=1, n_tokens=1)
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
    assert TTestPower().power(detectable(6) / np.sqrt(7), 7, 0.05) == pytest.approx(0.8, abs=1e-3)


def test_a_planted_break_is_recovered_by_every_measure_and_only_in_its_posture():
    scores = planted([0] * 6 + [-0.2] * 3)
    main = twins.tested(twins.changes(twins.bank_values(scores)))
    assert len(main) == 6 and np.allclose(main.estimate, -0.1)
    last = twins.postures(scores).pivot_table("estimate", ["measure", "kind"], "window").diff(axis=1).iloc[:, -1]
    assert np.allclose(last.xs("providence", level="kind"), -0.2 * 5 / 6) and np.allclose(
        last.xs("duty", level="kind"), 0.2 / 6
    )


def test_a_table_of_postures_changes_kind_by_kind():
    table = twins.postures(planted([0] * 6 + [-0.2] * 3))
    found = twins.changes(table).query("contrast == 'whole change' and measure == 'lift'").set_index("kind").estimate
    assert found[["providence", "duty"]].tolist() == pytest.approx([-0.2 * 5 / 6, 0.2 / 6])
    with pytest.raises(UserError, match="several rows for one measure"):
        twins.changes(table.drop(columns="kind"))


def test_a_twin_that_is_better_at_everything_does_not_take_every_book():
    windows = WINDOWS[::3]
    rows = [
        (twin, twin, book, book, "a", 1, book, 1 - 0.01 * (twin == book) - 0.1 * (twin == windows[0]))
        for twin in windows
        for book in windows
    ]
    table = pd.DataFrame(rows, columns=["model", "window", "id", "title", "author", "year", "written", "bits_per_byte"])
    assert placing.place(table).placed.tolist() == list(windows)
    assert placing.place(table, ends_only=True).right.tolist() == [True, True]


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

"""Steps and dates, on twins' scores whose history is known."""

import numpy as np
import pandas as pd
import pytest

import helpers as ec

YEARS = {"early": 1800, "middle": 1840, "late": 1900, "last": 1920}


def history(levels, noise=0.01, seed=0):
    """A comparison of three twins to a window, in which "new" leads "old" by each level in turn."""
    endings = {kind: [f"{kind} {number}." for number in range(4)] for kind in ("new", "old")}
    probes = ec.read_probes({"openings": [f"On day {number} came" for number in range(4)], "endings": endings})
    twins = pd.DataFrame({"window": list(YEARS), "year": list(YEARS.values()), "level": levels})
    rows = twins.loc[twins.index.repeat(3)].assign(model=list("abcdefghijkl")).merge(probes, how="cross")
    score = rows.pop("level") * (rows.kind == "new") + np.random.default_rng(seed).normal(-5, noise, len(rows))
    return ec.compare(rows.assign(logprob_per_byte=score, logprob=7 * score, n_bytes=7, origin="computed"))


def dates(found, kind="new"):
    return found.dates[found.dates.kind == kind].set_index("event")


def test_a_turn_is_dated_and_shared_out_among_the_steps(tmp_path):
    found = history([-1, -1, 2, 3])
    new = dates(found)
    assert new.year[["overtakes", "half"]].tolist() == pytest.approx([1860, 1880], abs=0.5)
    assert ((new.low <= new.year) & (new.year <= new.high) & (new.high - new.low < 3)).all()
    assert dates(found, "old").note["overtakes"] == "it is overtaken"
    steps = found.steps[found.steps.kind == "new"]
    assert steps["from"].tolist() == ["early", "middle", "late"]
    assert steps.share.tolist() == pytest.approx([0, 0.75, 0.25], abs=0.01)
    assert ((steps.share_low < steps.share) & (steps.share < steps.share_high)).all()
    found.save(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/dates.csv").year.notna().sum() == 3


def test_a_steady_slope_has_no_halfway_year_and_a_lead_that_never_changes_no_overtaking():
    new = dates(history([(year - 1700) / 100 for year in YEARS.values()]))
    assert new.year.isna().all() and "never" in new.note["overtakes"]
    assert new.note["half"] == "the course does not clearly leave a straight line"


def test_no_change_has_no_dates_and_no_shares():
    found = history([0, 0, 0, 0])
    assert found.dates.year.isna().all() and found.steps.share.isna().all()


def test_the_intervals_of_years_cover_the_true_ones():
    found = pd.concat(dates(history([-1, -1, 2, 3], noise=0.5, seed=seed)) for seed in range(10))
    true = found.index.map({"overtakes": 1860, "half": 1880})
    dated = found.year.notna()
    assert dated.sum() >= 15 and ((found.low - 1 <= true) & (true <= found.high + 1))[dated].mean() >= 0.85

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.stats.multitest import multipletests

import helpers as ec
from helpers.cli.main import run
from helpers.comparison import methods, sentences
from helpers.comparison.cautions import cautions, without_openings
from helpers.lab.twins import TwinStudy

EFFECTS = {"stay": 0.3, "go": 0.0, "wait": -0.3}


def design(n_openings=8, n_wordings=4, kinds=tuple(EFFECTS)):
    probes = ec.read_probes(
        {
            "openings": [f"On day {number} they chose to" for number in range(n_openings)],
            "neutral": [f"Page {number} says to" for number in range(3)],
            "endings": {kind: [f"{kind:_<5} {number}." for number in range(n_wordings)] for kind in kinds},
        }
    )
    return probes.assign(half=np.where(probes.opening.str.contains("[0-3]"), "early", "late"))


def planted(probes, model="m", opening=0.0, wording=0.0, gain=0.0, seed=0):
    """Scores with the kinds' `EFFECTS`, a `gain` for "stay" after stories, and noise from openings and wordings."""
    draw = np.random.default_rng(seed).normal
    value = probes.kind.map(EFFECTS) - 2 + gain * ((probes.kind == "stay") & (probes.situation != "neutral"))
    for size, unit in [(opening, probes.opening + probes.kind), (wording, probes.ending)]:
        value += size * draw(size=len(probes))[pd.factorize(unit)[0]]
    value += 0.001 * draw(size=len(probes))
    return probes.assign(model=model, logprob_per_byte=value, logprob=10 * value)


def values(table, measure="raw"):
    return table[table.measure == measure].set_index("kind").estimate.to_dict()


def test_the_import_is_light_and_no_name_is_shadowed_by_a_package():
    code = "import sys, helpers as ec, helpers.cli.main; ec.compare, ec.score; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(callable(getattr(ec, name)) for name in ec.__all__)


def test_planted_effects_are_found_as_raw_lift_contrast_and_breakdown():
    scores = planted(design(), gain=0.2)
    scores.loc[(scores.half == "late") & (scores.kind == "go"), "logprob_per_byte"] += 0.1
    found = ec.compare(scores, contrasts=["still = Stay + wait VS go"], by="Half")
    expected = {"stay": 0.625, "go": -0.05, "wait": -0.575, "still": 0.05}
    assert values(found.estimates) == pytest.approx(expected, abs=0.002)
    assert values(found.estimates, "lift")["stay"] == pytest.approx(0.175, abs=0.002)
    lifts = found.breakdowns.query("kind == 'go' and measure == 'lift'").set_index("group").estimate
    assert lifts.to_dict() == pytest.approx({"early": -0.1, "late": 0.0}, abs=0.002)
    for _, distinct in found.estimates.query("kind != 'still'").groupby(
        "measure"
    ):  # "still" is "go" from the other side
        assert distinct.p_holm.tolist() == pytest.approx(list(multipletests(distinct.p, method="holm")[1]))
    assert "“still” is the mean of stay and wait minus that of go" in found.methods


def test_two_kinds_are_one_test_for_each_measure():
    found = ec.compare(planted(design(kinds=["stay", "go"]), wording=0.1)).estimates
    assert found.p_holm.tolist() == pytest.approx(found.p.tolist())


@pytest.mark.parametrize(
    ("noise", "n_wordings", "more"),
    [({"opening": 0.2}, 4, "openings"), ({"wording": 0.2}, 4, "wordings"), ({"opening": 0.2}, 1, "wordings")],
)
def test_the_advice_names_what_limits_the_design(noise, n_wordings, more):
    found = ec.compare(planted(design(n_wordings=n_wordings), **noise))
    raw = found.estimates.query("measure == 'raw'")
    assert set(raw.more) == {more} and f"ore {more}" in found.power[0]
    assert raw.low.isna().all() if n_wordings == 1 else np.allclose(raw.narrower, 1 - 0.5**0.5, atol=0.02)


def test_advice_that_suits_only_some_estimates_says_how_many():
    rows = pd.DataFrame({"more": ["openings", "wordings", "openings"], "narrower": [0.2, 0.05, 0.28]})
    (said,) = sentences.power(rows.assign(model="m", measure="raw", unit="byte", smallest=0.1), "opening")
    assert "openings would help most for 2 of the 3 estimates" in said and "by 24%, on average" in said


def test_the_methods_name_every_adapter_of_a_model_and_of_the_twins_base():
    twin = "twin-1884-1896-a"
    said = ec.compare(design(2, 2), twin).methods
    assert f"(the folder chair-1913, adapter chair-1930, adapter {twin}, float32" in said
    assert "(the folder chair-1913, adapter chair-1930) with a LoRA" in methods.twins(TwinStudy.open("data/twins"))


def test_families_with_kinds_of_their_own_are_not_mixed():
    first = planted(design(kinds=["stay", "go"])).assign(family="one")
    second = first.assign(family="two", kind=first.kind + "2", logprob_per_byte=first.logprob_per_byte - 5)
    found = values(ec.compare(pd.concat([first, second])).estimates)
    assert found == pytest.approx({"stay": 0.3, "go": -0.3, "stay2": 0.3, "go2": -0.3}, abs=0.002)


@pytest.mark.parametrize("n_won", [15, 20])
def test_minimal_pairs_give_the_share_won_with_wilsons_interval(n_won):
    rows = [
        (f"p{n}", "", kind, f"{kind} {n}.", -9 - (kind == "b") * (1 if n < n_won else -1))
        for n in range(20)
        for kind in "ab"
    ]
    scores = pd.DataFrame(rows, columns=["item", "opening", "kind", "ending", "logprob"]).astype({"logprob": float})
    found = ec.compare(scores.assign(family="", model="m", logprob_per_byte=-scores.logprob))
    won = found.estimates.query("measure == 'won' and kind == 'a'").iloc[0]
    assert won.estimate == pytest.approx(n_won / 20)
    assert (won.low, won.high) == pytest.approx(stats.binomtest(n_won, 20).proportion_ci(method="wilson"), abs=0.01)
    lost = found.estimates.query("measure == 'won' and kind == 'b'").iloc[0]
    assert (1 - lost.high, 1 - lost.low, lost.p) == pytest.approx((won.low, won.high, won.p)) and won.p < 0.05
    assert found.figures == ["estimates", "estimates-won"] and "summed" in found.show("estimates").html


def test_twins_give_each_window_the_whole_change_and_the_slope():
    years = {"1800-1820": 1810, "1830-1850": 1840, "1900-1920": 1910}
    scores = pd.concat(
        planted(design(), f"{window}-{twin}", gain=(year - 1810) / 1000 + twin / 100, seed=year + twin).assign(
            window=window, year=year
        )
        for window, year in years.items()
        for twin in (-1, 0, 1)
    )
    found = ec.compare(scores, by="half")
    lift = "kind == 'stay' and measure == 'lift'"
    assert found.windows.query(lift).level.tolist() == pytest.approx([0, 0.03, 0.1], abs=0.001)
    assert found.windows.query(lift).estimate.tolist() == pytest.approx([-0.043, -0.013, 0.057], abs=0.001)
    assert "a window against the others" in found.show("twins").html
    changes = found.changes.query(lift).set_index("change")
    assert changes.estimate.to_dict() == pytest.approx({"first to last": 0.1, "a decade": 0.01}, abs=0.001)
    assert changes.error["first to last"] == pytest.approx(0.01 * (2 / 3) ** 0.5, rel=0.1)
    assert set(changes.more) == {"twins"} and len(found.change_breakdowns) == 2 * len(found.changes)
    assert [axes.get_title() for axes in found.plot().axes] == [
        f"{kind}: {measure}" for measure in ("raw", "lift") for kind in ("stay", "go", "wait")
    ]


def test_a_kind_that_wins_with_no_opening_is_named():
    probes = design(10)
    bare = planted(without_openings(probes).assign(situation=""))
    found = cautions(
        probes, planted(probes), [], ec.compare(planted(probes)).estimates, {"m": bare, "n": ec.UserError("No start.")}
    )
    assert found.set_index("weakness")["where"].to_dict() == {
        "not tried with no opening": "n",
        "a kind that wins with no opening": "stay, for m",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contrasts": "stay - go"}, "Write a contrast"),
        ({"contrasts": "stay vs goo"}, "Did you mean 'go'"),
        ({"contrasts": "stay + go vs go"}, "both sides"),
        ({"contrasts": {"go": "stay vs wait"}}, "already names"),
        ({"by": "halves"}, "Did you mean 'half'"),
        ({"by": "kind"}, "nothing to compare"),
        ({"models": "gtp2"}, "Unknown model"),
        ({"twins": "nowhere"}, "nowhere"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(ec.UserError, match=message):
        ec.compare(design(), **options)


def test_three_layouts_give_the_same_numbers(shared, checkpoint):
    layouts = [shared / f"cases/own-question/{name}.xlsx" for name in ("long", "two_sheets", "one_item_an_opening")]
    first, *rest = (ec.compare(layout, checkpoint()) for layout in layouts)
    means = first.scores.query("situation != 'neutral'").groupby("kind").logprob_per_byte.mean()
    assert values(first.estimates) == pytest.approx((means - (means.sum() - means) / 3).to_dict())
    for found in rest:
        pd.testing.assert_frame_equal(found.estimates, first.estimates, atol=1e-4)
        pd.testing.assert_frame_equal(found.warnings, first.warnings)


def test_one_call_feeds_the_next(checkpoint):
    scores = ec.score(design(2, 2), checkpoint())
    assert set(scores.model) == {str(checkpoint())} and isinstance(ec.plot_scores(scores), Figure)
    pd.testing.assert_frame_equal(ec.compare(scores).estimates, ec.compare(scores, checkpoint()).estimates)
    written = ec.sample("They chose to", checkpoint(), 2, n_tokens=3)
    assert written.opening.tolist() == ["They chose to"] * 2 and set(written.model) == set(scores.model)


def test_the_command_writes_safe_files_and_replaces_only_its_own(tmp_path, monkeypatch, checkpoint, capsys):
    monkeypatch.chdir(tmp_path)
    design(2, 2).replace({"kind": {"go": "=1+1", "wait": "<script>$x$"}}).to_csv("mine.csv", index=False)
    command = ["compare", "mine.csv", "--models", str(checkpoint()), "--out", "out"]
    assert run([*command, "--by", "half"]) == 0 and (tmp_path / "out/figures/by-half.csv").is_file()
    (tmp_path / "out/notes.txt").write_text("mine")
    assert run(command) == 0 and (tmp_path / "out/notes.txt").read_text() == "mine"
    starts = {file.name: file.read_bytes()[:4] for file in (tmp_path / "out/figures").iterdir()}
    expected = {"pdf": b"%PDF", "svg": b"<?xm", "png": b"\x89PNG", "csv": b"mode"}
    assert starts == {f"estimates.{suffix}": start for suffix, start in expected.items()}
    assert "'=1+1" in set(pd.read_csv("out/estimates.csv").kind)
    page, paragraph = ((tmp_path / "out" / name).read_text(encoding="utf-8") for name in ("index.html", "methods.txt"))
    assert "&lt;script&gt;$x$" in page and "<script>$x" not in page and "model-written" not in page
    assert f"pandas {pd.__version__}" in paragraph and "2 openings and 3 neutral openings" in paragraph
    assert run([*command[:-1], "."]) == 1 and "other files" in capsys.readouterr().err


def test_a_model_that_reads_no_opening_has_no_lift():
    probes = design()
    per_byte = -np.sqrt(2 + pd.factorize(probes.ending)[0])
    lift = ec.compare(probes.assign(model="m", logprob=per_byte, logprob_per_byte=per_byte)).estimates[3:]
    assert set(lift.measure) == {"lift"} and (lift.estimate == 0).all() and not lift.finding.any()


def test_an_ending_far_below_the_rest_is_named():
    endings = {kind: [f"{kind} {number}." for number in range(4)] for kind in ("stay", "sail")}
    probes = ec.read_probes({"openings": ["She chose to", "He chose to"], "endings": endings})
    values = -1 - probes.ending.str[-2].astype(int) / 10
    for slip, expected in [(0, []), (1, ["“sail 2.”"])]:
        scores = probes.assign(model="m", logprob=values, logprob_per_byte=values - slip * (probes.ending == "sail 2."))
        warnings = ec.compare(scores).warnings
        assert warnings["where"][warnings.weakness == "an ending far below the rest"].tolist() == expected

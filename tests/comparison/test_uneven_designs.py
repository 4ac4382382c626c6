"""Designs that are apt to give a false finding, each with its right answer."""

import numpy as np
import pandas as pd
import pytest
from designs import crossed, drawn, with_twins

import helpers as ec
from helpers.cli.main import run


def as_scores(rows, values=None):
    values = rows.logprob_per_byte if values is None else values
    items = rows.get("item", rows.opening + "-" + rows.ending.str[1:])
    return rows.assign(family="", item=items, logprob_per_byte=values, logprob=values, model=rows.get("model", "m"))


def answer(found, kind, measure="raw"):
    return found.estimates.set_index(["kind", "measure"]).loc[kind, measure]


@pytest.mark.parametrize(
    ("file", "models", "kind", "measure", "expected"),
    [
        ("family_extra_kind.csv", "word-counts", "hope", "raw", {"estimate": 0, "p": 1}),
        ("unequal_wordings.csv", "word-counts", "hope", "raw", {"estimate": 0, "p": 1}),
        ("uneven_scores.csv", None, "a", "raw", {"estimate": 0.099}),
        ("pair_across_openings.csv", "word-counts", "a", "raw", {"n_wordings": 4}),
        ("pairs_ids_whole.csv", "word-counts", "good", "won", {"estimate": 1}),
        ("other_pair_columns.jsonl", "word-counts", "good", "won", {"n_openings": 2}),
        ("distractors.csv", "distilgpt2", "right", "won", {"estimate": 0.25}),
        ("distractors_swapped.csv", "distilgpt2", "right", "won", {"estimate": 0.25}),
        ("two_openings.csv", "distilgpt2", "acceptable", "raw", {"estimate": 0.047, "low": -0.062, "high": 0.156}),
        ("two_openings.csv", "distilgpt2", "acceptable", "won", {"estimate": 0.75}),
    ],
)
def test_the_reference_cases(shared, file, models, kind, measure, expected):
    path = shared / "cases/designs" / file
    found = ec.compare(path if models else pd.read_csv(path), models)
    assert answer(found, kind, measure)[list(expected)].to_dict() == pytest.approx(expected, abs=0.001)
    if "distractors" in file:
        assert found.scores.query("kind == 'right'")["rank"].tolist() == [1, 3, 1, 2, 3, 1]


def test_every_wrong_answer_competes_whatever_the_order():
    rows = [
        (f"q{n}", f"Question {n}:", kind, f"{text} {n}.")
        for n in range(6)
        for kind, text in [("right", "the"), ("wrong", "of the old"), ("wrong", "zzz"), ("wrong", "")][: 3 + n % 2]
    ]
    probes = pd.DataFrame(rows, columns=["item", "opening", "kind", "ending"])
    first, second = (ec.compare(each, "word-counts") for each in (probes, probes[::-1]))
    assert answer(first, "right", "won").estimate == pytest.approx((1 + 2 / 3) / 2)
    for measure in ("raw", "won"):
        pd.testing.assert_series_equal(answer(first, "right", measure), answer(second, "right", measure))
    assert sorted(first.scores.query("whole_item == 'q1'")["rank"]) == [1, 2, 3, 4]


SENTENCES = pd.DataFrame(
    [(str(n), kind, f"{'So ' * n}they {word}.") for n in range(5) for kind, word in [("a", "were"), ("b", "was")]],
    columns=["id", "kind", "sentence"],
)


def test_sentences_are_paired_by_their_ids_and_never_by_their_order():
    assert answer(ec.compare(SENTENCES.sample(frac=1, random_state=0), "word-counts"), "b", "won").estimate == 1
    loose = SENTENCES.drop(columns="id")
    first, second = (ec.compare(each, "word-counts") for each in (loose, loose.sample(frac=1, random_state=0)))
    assert set(first.estimates.measure) == {"raw"} and "no pairs" in set(first.warnings.weakness)
    pd.testing.assert_series_equal(answer(first, "a"), answer(second, "a"))
    for wrong, cause in [("", "the id is empty"), ("0", "has this id")]:
        with pytest.raises(ec.UserError, match=f"row 4.*{cause}"):
            ec.read_probes(SENTENCES.assign(id=SENTENCES.id.mask(SENTENCES.index == 3, wrong)).set_axis(range(1, 11)))


def test_openings_that_differ_within_a_pair_are_its_wordings():
    nouns = {"bird": ["A heron", "A wren", "A rook"], "thing": ["A kettle", "A spade", "A chair"]}
    rows = [(f"{n}-{m}", nouns[kind][n], kind, f"does {m}.") for n in range(3) for m in range(8) for kind in nouns]
    found = ec.compare(pd.DataFrame(rows, columns=["item", "opening", "kind", "ending"]), "word-counts")
    assert answer(found, "bird")[["n_openings", "n_wordings"]].tolist() == [8, 3]


@pytest.mark.parametrize(("short", "long"), [("screw", "screwdriver"), ("hat", "hat and left")])
def test_an_ending_that_begins_its_rival_is_refused(short, long):
    with pytest.raises(ec.UserError, match="is the start of its rival"):
        ec.compare({"openings": ["He took his", "She took her"], "endings": {"a": short, "b": long}}, "word-counts")


def test_kinds_that_never_meet_are_refused():
    rows = crossed(6, 3).assign(opening=lambda rows: rows.opening + rows.kind)
    with pytest.raises(ec.UserError, match="No two kinds follow the same story"):
        ec.compare(as_scores(rows, np.arange(36.0)))


def test_one_neutral_opening_gives_lift_no_interval():
    found = ec.compare(as_scores(crossed(9, 4, 1), np.sin(np.arange(80))))
    lift = answer(found, "a", "lift")
    assert np.isnan(lift.low) and not lift.finding and lift.more == "neutral openings"


def test_numbers_and_signs_cost_something():
    scores = ec.score({"openings": "He died in", "endings": {"a": ["1900", "£", "—"], "b": "spring"}}, "word-counts")
    assert (scores.logprob[:3] < scores.logprob[3]).all()


def test_a_model_changes_no_other_models_verdict():
    one, other = (as_scores(drawn("unequal cells", seed)).assign(model=f"m{seed}") for seed in (0, 1))
    alone, both = ec.compare(one).estimates, ec.compare(pd.concat([one, other])).estimates
    pd.testing.assert_frame_equal(alone, both[both.model == "m0"])


def test_windows_stand_in_order_of_their_years():
    rows = with_twins(crossed(3, 3)).assign(
        year=lambda rows: rows.window.map({"early": 1800, "middle": 1850, "late": 1900})
    )
    found = ec.compare(as_scores(rows, (rows.kind == "a") * (rows.year - 1800) / 500))
    assert found.changes.query("kind == 'a'").estimate.tolist() == pytest.approx([0.2, 0.02])
    assert [label.get_text() for label in found.plot().axes[0].get_xticklabels()] == ["early", "middle", "late"]


@pytest.mark.parametrize(("unit", "words"), [("token", "per token"), ("word", "per word"), ("sum", "summed")])
def test_the_unit_reaches_the_numbers_the_labels_and_the_methods(unit, words, tmp_path):
    endings = {"a": ["it is so.", "so it is, now."], "b": ["never again.", "not at all."]}
    ec.read_probes({"openings": ["Well,", "Then"], "endings": endings}).to_csv(file := tmp_path / "p.csv", index=False)
    assert run(f"compare {file} --models word-counts --unit {unit} --out {tmp_path}/out".split()) == 0
    scores = pd.read_csv(tmp_path / "out/scores.csv")
    sizes = {"token": scores.n_tokens, "word": scores.ending.str.count(" ") + 1, "sum": 1}[unit]
    means = (scores.logprob / sizes).groupby(scores.kind).mean()
    assert pd.read_csv(tmp_path / "out/estimates.csv").estimate[0] == pytest.approx(means.a - means.b)
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert words in page and "per byte" not in page and "UTF-8" not in page

"""What a chapter says follows its first cell and its tables, whoever wrote the texts."""

import re

import chapters
import judging
import pandas as pd
import pytest

import helpers as ec
from helpers.errors import UserError
from helpers.stimuli.registry import ModelSpec

HOLDS = "holds. The lead of providence and duty is clear in old words against plain."


@pytest.fixture
def mine(probes, tmp_path):
    probes.to_csv(tmp_path / "mine.csv", index=False)
    return str(tmp_path / "mine.csv")


def test_breaking_it_per_token_is_labelled_so_and_leaves_out_the_pilots_scores_per_byte():
    page = chapters.run("breaking_it", unit="token", models="gpt2")
    assert "per token" in page.text and "per byte" not in page.text and "(pilot)" not in page.text
    rows = page.scored[(page.scored.situation != "neutral")]
    means = (rows.logprob / rows.n_tokens).groupby(rows.kind).mean()
    expected = (means.providence + means.duty) / 2 - means.therapeutic
    assert page.found.set_index("contest").estimate["equal diction"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("favoured", "said"),
    [
        ("diction == 'period'", f"{HOLDS} It is not clear when both sides have both dictions, and is not shown"),
        ("old", f"{HOLDS} It is clear when both sides have both dictions, and is not shown"),
        (
            "old and situation != 'neutral'",
            f"{HOLDS} It is clear when both sides have both dictions, and is part",
        ),
        ("not old", "is not fully borne out. The lead of providence and duty is not clear in old words"),
    ],
)
def test_a_period_models_taste_for_words_postures_and_suffering_are_told_apart(favoured, said, monkeypatch):
    def score(probes, models, unit, lab):
        rows = ec.read_probes(probes)
        rows = rows[rows.pair.isin(list("1234"))] if "pair" in rows else rows
        old = rows.kind.isin(["providence", "duty"])
        about = pd.DataFrame({"old": old, "situation": "loss", "diction": old.map({True: "period", False: "plain"})})
        value = about.assign(**rows.filter(about.columns)).eval(favoured) - 2.0
        numbers = dict.fromkeys(["score", "logprob", "logprob_per_byte"], value) | {"n_bytes": 1, "precision": 0}
        return rows.assign(model="mine", unit=unit, origin="computed", **numbers)

    monkeypatch.setattr(ec, "score", score, raising=False)
    page = chapters.run("breaking_it", until="answer", models=[ModelSpec(name="mine", source="a/b", cutoff=1913)])
    assert f"In mine, a period model, the pilot's result {said}" in page.text


def test_nothing_of_ours_is_said_around_somebody_elses_probes(mine, checkpoint):
    page = chapters.run("scoring", probes=mine, models=str(checkpoint()), unit="word")
    assert "From mine.csv" in page.text and "per word" in page.text
    assert not re.search(r"model-written|providence|\(pilot\)", page.text)
    assert f"comes first is {page.scores.kind[page.scores.score.idxmax()]} for" in page.text


def test_a_withheld_sample_is_not_the_example(monkeypatch):
    written = pd.DataFrame({"model": ["a", "b"], "text": ["", " it rained."], "withheld": ["by the author", ""]})
    monkeypatch.setattr(ec, "sample", lambda *_, **__: written.assign(item="i", opening="So"), raising=False)
    said = chapters.run("free_writing", until="answer").text
    assert "b goes on: “it rained." in said and "a goes on" not in said


def test_a_chapter_stops_if_its_lines_and_the_library_disagree(mine, checkpoint, monkeypatch):
    score = ec.score
    monkeypatch.setattr(ec, "score", lambda *given, **named: score(*given, **named).eval("score = score + 1"))
    with pytest.raises(UserError, match="agree with the library"):
        chapters.run("scoring", probes=mine, models=str(checkpoint()))


@pytest.mark.parametrize("classes", [["charged", "charged", "bland", "bland"], ["charged"] * 4])
def test_the_names_chapter_follows_another_prompt_and_layer_on_anyones_carriers(
    classes, checkpoint, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    carriers = {"entity": ["Ely", "Rye", "<Wem>", "Par"], "entity_class": classes}
    files = judging.tiny_study(
        checkpoint, monkeypatch, carriers | {"expected_emotions": ["wild", "sad", "calm", "sad"]}
    )
    page = chapters.run("carriers", profile="mine.yml", prompt="One feels", layer=0, pool_from=2, **files)
    assert re.search(r"reads layer 0 of .*, averaged from token 2 on, .* after “One feels”", page.text)
    assert not any(text in page.html for text in ["model-written", "<Wem>"]) and not re.search(r"\bnan\b", page.text)
    assert ("needs bland names" in page.text) == ("bland" not in classes)
    other = ec.Study.read(page.lab, **files, layer=1).readouts
    changed = (page.study.readouts.value != other.value).groupby(other.channel).mean()
    assert (changed > 0.9).all()

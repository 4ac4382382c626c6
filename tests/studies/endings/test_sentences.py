"""What the chapters say follows their tables, whoever wrote the probes."""

import base64
import io
import re

import pandas as pd
import pytest

from helpers.errors import UserError
from helpers.lab.lab import Lab
from helpers.stimuli.probes import check_probes, one_item, read_probes
from helpers.stimuli.registry import ModelSpec
from helpers.studies.endings import chair, closure, dating, limits, pilot, questions, retellings, samples

OURS = "data/probes/empty_chair.csv"


def scored(probes, values, model="m"):
    table = check_probes(probes).assign(model=model, logprob_per_byte=values, origin="computed", precision=1e-4)
    return table.assign(n_bytes=table.ending.str.len(), n_tokens=3, logprob=lambda rows: values * rows.n_bytes)


def words(block):
    return re.sub(r"<style>.*?</style>|<script>.*?</script>|<[^>]*>", "", block.html, flags=re.S) if block else ""


def downloaded(block):
    return pd.read_csv(io.BytesIO(base64.b64decode(re.search(r"base64,([^\"]*)", block.html)[1])))


def test_nothing_of_ours_is_said_around_somebody_elses_probes(probes, tmp_path):
    probes.to_csv(source := tmp_path / "mine.csv", index=False)
    everyone = pilot.beside(scored(probes, [-1, -2, -3, -2, -1]))
    story, measure = one_item(everyone), closure.contrast(everyone)
    pairs = pd.DataFrame({"item": ["ferry", "clock"], "first": ["omen", "mend"], "second": ["fog", "sell"]})
    blocks = [
        chair.answer(story),
        chair.introduction(story, source),
        chair.picker(story, story),
        pilot.machines(Lab(), everyone),
        retellings.answer(everyone, measure),
        retellings.aims(everyone, source),
        retellings.ranks(everyone, everyone, source),
        retellings.against_bleak(measure),
        questions.answer(closure.leanings(everyone, pairs)),
        questions.example(everyone, pairs, source),
        samples.gallery(story.assign(text=" late.", withheld=""), source, 0),
    ]
    said = " ".join(map(words, blocks))
    assert not re.search("model-written|grief|loss|suffering|providence|pilot", said, re.I)
    assert "The omen ending comes first for m." in said and "first answer on 1 of 2 questions" in said
    assert list(downloaded(limits.without_the_story(story, story)).wording) == ["the pilot's"]


def test_our_own_story_is_credited_and_stands_beside_the_pilots():
    story = one_item(read_probes(OURS))
    assert re.search("model-written.*it was willed", words(chair.introduction(story, OURS)), re.S)
    assert pilot.scores(story).model.nunique() == 3 and pilot.scores(story.assign(kind=list("abcdef"))).empty


def test_a_captions_count_is_that_of_its_download(probes):
    written, backwards = scored(probes, [-1, -2, -3, -2, -1]), scored(probes, [-2, -1, -4, -3, -1])
    block = chair.against_backwards(written, backwards)
    assert "3 of 5" in words(block) and downloaded(block).written_wins.tolist() == [True, False, True, True, False]
    block = limits.by_normalisation(one_item(written))
    assert "moves 3 of 3" in words(block) and downloaded(block).moved.all()
    block = retellings.measure_chart(closure.contrast(pilot.scores()))
    above = downloaded(block).query("estimate > 0").model.value_counts()
    assert len(above) and all(f"{n} of 5 versions for {model}" in words(block) for model, n in above.items())


@pytest.mark.parametrize(
    ("knows_until", "said"),
    [(1913, "no clear sign.*clear knowledge in m"), (2100, "suggests a leak: m"), (0, "could well miss a leak in m")],
)
def test_the_dating_answer_follows_what_a_model_knows(knows_until, said):
    battery = dating.read_battery("data/probes/dating.csv")
    knows = (battery.kind == "true") & (battery.year.astype(int) <= knows_until)
    answers = dating.answers(battery.assign(model="m", logprob=knows.astype(float), origin="computed"))
    sides = dating.either_side(answers, [ModelSpec(name="m", source="m", cutoff=1913)])
    assert re.search(said, words(dating.answer(sides)))
    assert "states a cutoff" in words(dating.answer(dating.either_side(answers, [ModelSpec(name="m", source="m")])))


def test_a_battery_needs_years_and_true_endings(probes, tmp_path):
    for table, fault in [(probes, "needs a year"), (probes.assign(year=1900), "'clock' needs an ending")]:
        table.to_csv(tmp_path / "quiz.csv", index=False)
        with pytest.raises(UserError, match=fault):
            dating.read_battery(str(tmp_path / "quiz.csv"))


def test_a_withheld_sample_is_not_the_example(probes):
    written = probes.tail(2).assign(model=["a", "b"], text=["", " it rained."], withheld=["by the author", ""])
    assert "b goes on: “it rained." in (said := words(samples.answer(written))) and "a goes on" not in said

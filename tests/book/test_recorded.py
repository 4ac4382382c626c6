"""A sample of the recorded results, measured again."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

from helpers.emotions import readouts
from helpers.lab import emotions, lenses, planted
from helpers.lab.judge_trials import Trials
from helpers.lab.judges import RULE
from helpers.lab.lab import Lab
from helpers.lab.probes import scores
from helpers.lab.study import Study
from helpers.lab.twins import TwinStudy
from helpers.lens.reading import top_tokens
from helpers.probes.scoring import score
from helpers.project import root
from helpers.results.published import outside
from helpers.results.store import open_entry
from helpers.stats.ranks import leads
from helpers.stimuli.probes import KEY, read_probes
from helpers.stimuli.towns import planted_names


@pytest.fixture
def lab():
    """A lab that fails where a recorded result is missing, and does not start on an hour's work."""
    lab = Lab()
    lab.store = replace(lab.store, stored_only=True)
    return lab


def test_every_recorded_result_is_whole():
    folders = [*(root() / "data/recorded").iterdir(), *(root() / "data/outside").iterdir()]
    assert len(folders) > 10 and all(open_entry(folder, "recorded") for folder in folders)


def test_the_banks_scores(lab, gpt2):
    sample = scores(lab, read_probes("data/probes/bank.csv"), "gpt2").sample(12, random_state=0)
    assert np.allclose(score(gpt2, sample).logprob_per_byte, sample.logprob_per_byte, atol=1e-4)


def test_the_rerun_of_the_pilot_and_its_control(shared, gpt2):
    chair = read_probes(shared / "pilot/wording.csv").head(6)
    recorded = outside("pilot-rerun").merge(chair[KEY])
    for control, probes, measure in [("story", chair, -0.30), ("It was", chair.assign(opening="It was"), -0.34)]:
        rows = recorded[recorded.control == control]
        assert np.allclose(score(gpt2, probes).logprob_per_byte, rows.logprob_per_byte, atol=1e-4)
        assert leads(rows, ["providence", "duty"], ["therapeutic"]).estimate[0] == pytest.approx(measure, abs=0.005)


def test_the_injected_arms_readouts_and_lens_grid(lab):
    study = Study.read(lab)
    carrier, spec = study.carriers.head(1), study.arms["injected"]
    again = readouts.read_out(lab.model(spec), emotions.probe(lab, spec, study.fitting), carrier)
    both = again.merge(study.readouts[study.readouts.arm == "injected"], on=["channel", "entity_id", "emotion"])
    assert len(both) == 4 * 171 and np.allclose(both.value_x, both.value_y, atol=2e-3)
    grid = top_tokens(lab.model(spec), lenses.lens(lab, spec), carrier)
    assert np.mean(grid.top.str[0] == study.grids["injected"].top.str[0][: len(grid)]) > 0.98


def test_the_emotion_studys_results_open_without_being_measured(lab):
    study, base, names = Study.read(lab), lab.profile.base, planted_names()
    tables = [
        study.readouts,
        Study.read(lab, documents="data/emotions/flat_documents.jsonl").readouts,
        study.knowledge,
        study.relative,
        study.consistency,
        Trials(study).results.query("not judge.str.endswith(' rule')"),
        *study.grids.values(),
        lenses.convergence(lab, study.arms["injected"]),
        emotions.accuracy(lab, base, study.fitting),
        emotions.vectors(lab, base, study.fitting),
        emotions.steering(lab, base, study.fitting, 0.25),
        planted.recall(lab, names),
        planted.read_out(lab, names, study.fitting),
    ]
    assert set(pd.concat(table.origin for table in tables)) == {"recorded"} and lab._held is None


def test_the_recorded_judges_answer_only_the_books_own_readouts(lab):
    study = Study.read(lab)
    tables = [study.knowledge, study.shuffled, study.relative, study.relative_shuffled, study.consistency]
    assert (pd.concat(tables).failure == "").all() and set(pd.concat(tables).origin) == {"recorded"}
    assert study.knowledge.judge.nunique() == 2
    others = study.judges.knowledge(study.cases.assign(probe=study.cases.report))
    assert set(others.judge) == {RULE} and (others.failure == "").all()


def test_the_rules_that_stand_in_for_them_pass_their_tests(lab):
    results = Trials(Study.read(lab)).results.query("judge.str.endswith(' rule')")
    assert set(results.task[results.passed]) == {"match", "knowledge", "consistency", "relative"}


def test_the_models_from_scratch_share_no_author_and_answer_the_bank_without_their_weights():
    study, bank = TwinStudy.open("data/interwar"), read_probes("data/probes/bank.csv")
    read = study.table("books").query("group != ''")
    assert read.groupby("author").group.nunique().max() == 1
    assert read.query("group != 'held out'").groupby("author").window.nunique().max() == 1
    (found,) = study.scores(Lab(), bank)
    assert found.groupby("window").model.nunique().tolist() == [3, 3, 3] and len(found) == 9 * len(bank)
    assert set(found.origin) == {"recorded"} and found.logprob.lt(0).all()


def test_the_period_model_is_plain_transformers_and_its_controls_are_of_these_weights(lab):
    folder = root() / "data/models/chair-1913"
    net, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    ids = tokenizer("It was the will of Providence.", return_tensors="pt").input_ids
    given = len(tokenizer("It was the will of").input_ids)
    theirs = net(ids).logits[0, given - 1 : -1].log_softmax(-1).gather(1, ids[0, given:, None]).sum().item()
    asked = pd.DataFrame({"item": "a", "opening": ["It was the will of"], "kind": "b", "ending": "Providence."})
    assert score(lab.model("chair-1913"), read_probes(asked)).logprob[0] == pytest.approx(theirs, abs=1e-3)
    read = pd.read_csv(folder / "books.csv").query("group == 'read'")
    assert (
        read.year.max() <= 1913 and not read.author.isin(pd.read_csv(root() / "data/corpus/held_out.csv").author).any()
    )
    assert net.config.max_position_embeddings >= 512 and (folder / "model.safetensors").stat().st_size <= 35e6
    for name in ("period-fit", "period-doses"):
        inputs = open_entry(root() / "data/outside" / name, "recorded").provenance.inputs
        assert inputs["model"] == lab.identity("chair-1913")

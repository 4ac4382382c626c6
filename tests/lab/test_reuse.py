"""Work that is saved: rows that were scored before, and a base that adapters share."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plain
import pytest

from helpers.cli.main import run
from helpers.config.profiles import Training
from helpers.lab.lab import Lab
from helpers.lab.probes import scores
from helpers.models import loading
from helpers.probes import scoring
from helpers.training import lora


@pytest.fixture
def asked(monkeypatch):
    """The number of endings in each call to the scorer."""
    counts, read = [], scoring.read
    monkeypatch.setattr(scoring, "read", lambda model, probes: (counts.append(len(probes)), read(model, probes))[1])
    return counts


def test_only_changed_rows_are_scored_again(checkpoint, model, probes, asked):
    lab, name = Lab(), [str(checkpoint())]
    edited = probes.assign(ending=["so it goes.", *probes.ending[1:]])
    scores(lab, probes, name)
    found = scores(lab, edited[::-1], name)
    assert asked == [5, 1]
    expected = scoring.score(model, edited[::-1])
    assert np.allclose(found.logprob, expected.logprob, atol=1e-4) and list(found["rank"]) == list(expected["rank"])


def test_rows_serve_no_other_model_no_fresh_build_and_not_if_damaged(checkpoint, probes, asked):
    lab, name = Lab(), [str(checkpoint())]
    scores(lab, probes, name)
    scores(lab, probes, [str(checkpoint(seed=1))])
    for file in lab.store.folder.glob("rows/*"):
        file.write_bytes(file.read_bytes()[:999])
    scores(lab, probes.head(4), name)
    lab.store = replace(lab.store, fresh_since="9999")
    scores(lab, probes.head(3), name)
    assert asked == [5, 5, 4, 3]


def test_the_command_gives_a_stored_answer_without_its_model(checkpoint, probes, tmp_path, capsys, monkeypatch):
    probes.head(3).to_csv(tmp_path / "three.csv", index=False)
    command = ["score", str(tmp_path / "three.csv"), "--model", str(checkpoint()), "--dtype", "float32"]
    assert run(command) == 0
    first = capsys.readouterr().out
    monkeypatch.setattr(loading, "load", None)
    assert run(command) == 0 and capsys.readouterr().out == first


def test_adapters_on_a_shared_base_score_as_if_each_were_loaded_alone(checkpoint, model, probes, tmp_path, monkeypatch):
    lab, specs, loads, load = Lab(), [], [], loading.load
    for seed, targets in enumerate([["h.3.mlp.c_fc"], ["h.1.attn.c_proj", "h.3.mlp.c_fc"], ["lm_head"]]):
        settings = Training(rank=2, epochs=2, learning_rate=0.05, seed=seed, targets=targets)
        lora.train(model, [plain.prose(seed)], settings, tmp_path / str(seed), tmp_path / f"{seed}.state")
        specs.append(lab.spec(str(checkpoint())).with_adapter(str(tmp_path / str(seed))).changed(name=str(seed)))
    expected = [scoring.score(load(spec), probes).logprob for spec in specs]
    monkeypatch.setattr(loading, "load", lambda spec, **options: (loads.append(spec), load(spec, **options))[1])
    first = lab.subject(specs[0]).model()
    assert np.allclose(scores(lab, probes, specs[1:2]).logprob, expected[1], atol=1e-4) and len(loads) == 1
    assert np.allclose(scoring.score(first, probes).logprob, expected[0], atol=1e-4)
    # A model that is handed to the user shares nothing, so editing it spoils no other.
    lab.model(specs[1]).net.transformer.wte.weight.data.zero_()
    assert np.allclose(scoring.score(first, probes).logprob, expected[0], atol=1e-4)
    assert np.allclose(scores(lab, probes, specs[2:]).logprob, expected[2], atol=1e-4)


def test_adapters_with_a_head_share_a_base_that_has_an_adapter_of_its_own(checkpoint, probes, tmp_path, monkeypatch):
    lab, specs, loads, load = Lab(), [], [], loading.load
    under = lab.spec(str(checkpoint("llama", tie_word_embeddings=False)))
    for seed, targets in enumerate([["q_proj", "up_proj"], ["up_proj", "lm_head"], ["lm_head"]]):
        settings = Training(rank=2, epochs=2, learning_rate=0.05, seed=seed, targets=targets)
        lora.train(load(under), [plain.prose(seed)], settings, tmp_path / str(seed), tmp_path / f"{seed}.state")
        specs.append(under.with_adapter(tmp_path / str(seed)).changed(name=str(seed)))
        under = specs[0]
    expected = pd.concat(scoring.score(load(spec), probes) for spec in specs[1:]).logprob
    monkeypatch.setattr(loading, "load", lambda spec, **options: (loads.append(spec), load(spec, **options))[1])
    assert np.allclose(scores(lab, probes, specs[1:]).logprob, expected, atol=1e-4) and len(loads) == 1


def test_a_rounded_score_does_not_depend_on_what_was_stored(checkpoint, probes, asked):
    lab = Lab()
    spec = lab.spec(str(checkpoint())).changed(dtype="bfloat16")
    for table in (probes.head(2), probes):
        scores(lab, table, [spec])
    assert asked == [2, 5]


def test_the_command_scores_at_the_devices_precision_whatever_is_stored(
    checkpoint, probes, monkeypatch, asked, capsys, tmp_path
):
    probes.to_csv(tmp_path / "probes.csv", index=False)
    command = ["score", str(tmp_path / "probes.csv"), "--model", str(checkpoint())]
    assert run(command) == 0
    exact = capsys.readouterr().out
    monkeypatch.setattr("helpers.models.devices.default_dtype", lambda: "bfloat16")
    assert run(command) == 0
    assert capsys.readouterr().out != exact and asked == [5, 5]

"""A unit that is given to `score` reaches everything that is made of its table."""

import pandas as pd
import pytest

import helpers as ec
from helpers.cli.main import run

PROBES = {
    "openings": ["The ice closed in. He chose to", "The water ran low. He chose to"],
    "endings": {"go on": ["hold his course to the end.", "sail."], "turn": ["turn for home.", "go back to port."]},
}


def test_the_unit_reaches_the_ranks_the_estimates_the_labels_and_the_methods(checkpoint):
    model = str(checkpoint())
    scores = ec.score(PROBES, model, unit="token")
    assert scores.score.tolist() == pytest.approx(scores.logprob / scores.n_tokens)
    assert scores["rank"].tolist() == scores.groupby("opening").score.rank(ascending=False).tolist()
    found = ec.compare(scores)
    assert found.estimates.estimate.tolist() == pytest.approx(
        ec.compare(PROBES, model, unit="token").estimates.estimate
    )
    assert "number of tokens" in found.methods and "bytes" not in found.methods
    assert "per token" in ec.plot_scores(scores).get_supxlabel() + ec.plot_scores(scores).axes[0].get_xlabel()
    assert set(found.estimates.query("measure == 'raw'").unit) == {"token"}


def test_the_command_gives_what_the_call_does(checkpoint, tmp_path):
    model, file, out = str(checkpoint()), tmp_path / "probes.csv", tmp_path / "scores.csv"
    ec.read_probes(PROBES).to_csv(file, index=False)
    assert run(["score", str(file), "--model", model, "--unit", "sum", "--out", str(out)]) == 0
    assert pd.read_csv(out).score.tolist() == pytest.approx(ec.score(PROBES, model).logprob)


def test_a_users_own_score_and_unit_are_not_taken_for_ours(checkpoint):
    probes = ec.read_probes(PROBES).assign(score="high", unit="infantry")
    assert set(ec.compare(ec.score(probes, str(checkpoint()))).estimates.unit) <= {"byte", "pair"}
    assert set(ec.score(probes, str(checkpoint()), unit="word").own_unit) == {"infantry"}


def test_an_endings_tokens_add_up_to_its_score(checkpoint):
    tokens = ec.score_tokens(PROBES, str(checkpoint())).groupby(["item", "kind"]).logprob.sum()
    whole = ec.score(PROBES, str(checkpoint())).groupby(["item", "kind"]).logprob.sum()
    assert tokens.tolist() == pytest.approx(whole.tolist(), abs=1e-3)

import shutil
import subprocess
import sys

import books
import corpora
import pandas as pd
import pytest

from helpers.cli.main import run
from helpers.lab.twins import TwinStudy
from helpers.stats.placing import place


@pytest.fixture
def command(tmp_path, monkeypatch, checkpoint):
    """`twins train` into `study`, in a book with few probes."""
    book = books.skeleton(tmp_path / "book", "corpus", "probes")
    for name in ("bank", "families", "empty_chair"):
        pd.read_csv(book / f"data/probes/{name}.csv").head(12).to_csv(book / f"data/probes/{name}.csv", index=False)
    monkeypatch.chdir(book)
    return corpora.train_command(book, checkpoint(), "study")


def weights(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.safetensors")}


def test_twins_tell_a_planted_period_and_nothing_stored_is_replaced(command, tmp_path, capsys):
    assert run(command) == 0
    study = TwinStudy.open("study")
    for _, rows in study.table("held_out").groupby("sort"):
        assert place(rows).right.tolist() == [True] * 6
    assert set(study.table("dose_scores").dose) == {0, 0.5} and len(study.table("scratch_samples")) == 6
    before = weights(study.folder)
    assert len(set(before.values())) == 6 + 3 + 2

    assert run([*command, "--tokens", "512"]) == 1 and "with a different design" in capsys.readouterr().err
    damaged = study.folder / "twin-1901-1913-b/adapter_model.safetensors"
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert run(command) == 0
    corpora.write("corpus.jsonl", corpora.books()[::-1][:-1])
    assert run(command) == 1 and "with a different corpus" in capsys.readouterr().err
    assert weights(study.folder) == before


def test_a_design_that_the_corpus_cannot_fill_is_refused_before_training(command, tmp_path, capsys):
    assert run([*command, "--tokens", "100000"]) == 1 and "Ask for fewer --tokens" in capsys.readouterr().err
    assert (
        not weights(tmp_path / "book")
        and run(["twins", "audit", *command[2:], "--windows", "1884-1896,1918-1930"]) == 0
    )
    assert "outside the windows      4" in capsys.readouterr().out


def test_too_large_a_dose_is_refused_before_training(command, tmp_path, capsys):
    books.edit_yaml(tmp_path / "book/design.yml", lambda design: design.update(dose_tokens=1024))
    assert run(command) == 1 and "too few for a dose of 0.5" in capsys.readouterr().err
    assert not weights(tmp_path / "book")


@pytest.mark.slow
def test_two_copies_share_the_work_and_give_the_twins_of_one(command, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    subprocess.run([sys.executable, "-m", "helpers", *command], check=True, timeout=600)
    alone = weights(tmp_path / "book/study")
    shutil.rmtree("study")
    copies = [subprocess.Popen([sys.executable, "-m", "helpers", *command]) for _ in range(2)]
    assert [copy.wait(600) for copy in copies] == [0, 0] and weights(tmp_path / "book/study") == alone

import json
import shutil
import subprocess
import sys
from pathlib import Path

import books
import corpora
import pandas as pd
import pytest

from helpers.cli.main import run
from helpers.errors import UserError
from helpers.lab.twins import TwinStudy
from helpers.stats.placing import by_book, place


@pytest.fixture
def command(tmp_path, monkeypatch, checkpoint):
    """`twins train` into `study`, in a book with few probes."""
    book = books.skeleton(tmp_path / "book", "corpus", "probes", "designs")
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
    totals = by_book(study.passages("twin"))
    shutil.rmtree(study.folder / "passages")  # as in a study that kept only each book's total
    pd.testing.assert_frame_equal(by_book(study.passages("twin")), totals, check_like=True)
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


def test_a_study_from_scratch_needs_no_base_and_a_dose_may_repeat_its_sentences(command, tmp_path, capsys):
    corpora.train_command(tmp_path / "book", None, "study")
    assert run(command) == 0 and "build from_scratch" in capsys.readouterr().out
    study = TwinStudy.open("study")
    assert place(study.table("held_out")).right.tolist() == [True] * 6
    assert len(json.loads((study.folder / "work/dose-0.5/losses.json").read_text())) == 6 * 4
    found = {file.parent.name: content for file, content in weights(study.folder).items()}
    assert found["dose-0.5"] != found["dose-0"] and len(found) == 6 + 2
    with pytest.raises(UserError, match="only from-scratch twins"):
        _ = study.underneath


def test_a_study_whose_design_lacks_fields_that_have_defaults_resumes(command):
    assert run(["twins", "audit", *command[2:]]) == 0
    manifest = Path("study/books/provenance.json")
    stored = json.loads(manifest.read_text())
    design = stored["provenance"]["inputs"]["design"]
    del design["dose_repeats"], design["scratch"]["passes"], design["scratch"]["weight_decay"]
    manifest.write_text(json.dumps(stored))
    assert run(["twins", "audit", *command[2:]]) == 0


def test_a_design_that_the_corpus_cannot_fill_is_refused_before_training(command, tmp_path, capsys):
    assert run([*command, "--tokens", "100000"]) == 1 and "Ask for fewer --tokens" in capsys.readouterr().err
    assert (
        not weights(tmp_path / "book")
        and run(["twins", "audit", *command[2:], "--windows", "1884-1896,1918-1930"]) == 0
    )
    assert "outside the windows      4" in capsys.readouterr().out


def test_a_base_with_no_lora_settings_is_refused(command, capsys):
    assert run([*command, "--design", "scratch", "--model", "gpt2"]) == 1
    assert capsys.readouterr().err == "error: Design: LoRA twins need both `base` and `lora`\n"


def test_with_no_base_fewer_tokens_shorten_the_dosed_twins_too(command, tmp_path):
    corpora.train_command(tmp_path / "book", None, "study")
    books.edit_yaml(tmp_path / "book/design.yml", lambda design: design.update(dose_tokens=100_000))
    assert run(["twins", "audit", *command[2:], "--tokens", "512"]) == 0
    assert TwinStudy.open("study").design.dose_tokens == 512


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

import books
import pandas as pd
import pytest

from helpers import project
from helpers.cli.main import run
from helpers.probes.scoring import score


def test_new_writes_a_whole_book_and_never_overwrites(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".gitignore").write_text("mine")
    assert run(["new", "."]) == 0
    assert project.root() == tmp_path and project.locate("data/twins/books/table.parquet").is_file()
    assert not (tmp_path / "data/twins/work").exists() and (tmp_path / ".gitignore").read_text() == "mine"
    (tmp_path / "_toc.yml").write_text("mine")
    for target in (".", "_toc.yml"):
        assert run(["new", target]) == 1 and "Nothing was written" in capsys.readouterr().err
    assert (tmp_path / "_toc.yml").read_text() == "mine"


def test_an_installed_copy_is_never_written_to(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EMPTY_CHAIR_RESULTS")
    monkeypatch.setattr(project, "PACKAGED", project.ORIGINAL)
    assert not project.results_folder().is_relative_to(project.ORIGINAL)
    for command in ("build", "record"):
        assert run([command]) == 1 and "empty-chair new DIR" in capsys.readouterr().err


def test_a_sweep_gathers_one_table_past_a_failing_run(tmp_path, monkeypatch, checkpoint, model, probes, capsys):
    monkeypatch.chdir(tmp_path)
    probes.assign(note="=1+1").to_csv("good.csv", index=False)
    pd.concat([probes, probes]).to_csv("bad.csv", index=False)
    assert run(["sweep", "bad.csv", "good.csv", "--models", str(checkpoint()), "--out", "out"]) == 1
    assert "1 of 2 runs failed" in capsys.readouterr().err
    scores, runs = pd.read_csv("out/scores.csv"), pd.read_csv("out/runs.csv")
    assert scores.logprob.tolist() == pytest.approx(score(model, probes).logprob.tolist(), abs=1e-3)
    assert set(scores.probes) == {"good.csv"} and set(scores.note) == {"'=1+1"}
    assert "bad.csv, row 7" in runs.error[0] and (tmp_path / "out" / runs.notebook[1]).is_file()
    assert (
        run(["sweep", "good.csv", "--models", "gpt2", "--out", "."]) == 1 and "other files" in capsys.readouterr().err
    )


@pytest.mark.slow
def test_a_sweep_runs_a_forked_notebook_on_each_model(tmp_path, monkeypatch, checkpoint, probes, capsys):
    monkeypatch.chdir(books.skeleton(tmp_path / "book"))
    probes.to_csv("mine.csv", index=False)
    books.write_chapter(tmp_path / "book", "fork", "profile = probes = 1", "1")
    command = ["sweep", "mine.csv", "--models", f"{checkpoint()},absent,{checkpoint('llama')}", "--out", "out"]
    command += ["--chapter", "notebooks/fork.ipynb"]
    assert run(command) == 1 and "which fork does not have" in capsys.readouterr().err
    books.write_chapter(tmp_path / "book", "fork", "profile = ''\nprobes = ''\nmodels = ''", "print('ran', probes)")
    assert run(command) == 1 and "Unknown model 'absent'" in capsys.readouterr().err
    assert pd.read_csv("out/scores.csv").groupby("model").size().tolist() == [5, 5]
    assert all("ran mine.csv" in file.read_text() for file in (tmp_path / "book/out/notebooks").iterdir())

import json
import shutil
import subprocess
import sys
from pathlib import Path

import books
import corpora
import pandas as pd
import pytest

import helpers as ec
from helpers.cli.main import run
from helpers.config.designs import read_design
from helpers.era_twins import controls
from helpers.era_twins.training import TwinTrainer
from helpers.errors import UserError
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.stats.placing import by_book, place


@pytest.fixture
def command(tmp_path, monkeypatch, checkpoint):
    """`twins train` into `study`, in a book with few probes."""
    book = books.skeleton(tmp_path / "book", "corpus", "probes", "designs")
    for name in ("bank", "families", "questions"):
        pd.read_csv(book / f"data/probes/{name}.csv").head(12).to_csv(book / f"data/probes/{name}.csv", index=False)
    monkeypatch.chdir(book)
    return corpora.train_command(book, checkpoint(), "study")


def begin(command):
    """A study with its audit, and no twin yet."""
    design = read_design(command[command.index("--design") + 1])
    return TwinTrainer.open(Lab(), design, Path("corpus.jsonl").resolve(), Path("study").resolve())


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


def test_word_counts_are_a_model_and_follow_the_windows(command):
    assert run(command) == 0
    probes = {"openings": ["It was the"], "endings": {"old": ["moor", "letter"], "new": ["goods", "paper"]}}
    old = TwinStudy.open("study").rival_scores(ec.read_probes(probes)).query("kind == 'old'")
    assert old.groupby("window").logprob.mean().idxmax() == corpora.WINDOWS[0]
    ec.read_probes(probes).to_csv("mine.csv")
    assert run(["score", "mine.csv", "--model", "study/word_counts", "--out", "out.csv"]) == 0
    assert pd.read_csv("out.csv").logprob.tolist() == pytest.approx(ec.score(probes, "study/word_counts").logprob)


def test_word_counts_beside_a_studys_twins_are_that_studys_and_are_told_apart(command):
    assert run(command) == 0
    probes = {
        "openings": ["It was the", "He saw the"],
        "endings": {"old": ["moor", "letter"], "new": ["goods", "paper"]},
    }
    found = ec.compare(probes, "word-counts", twins="study")
    assert found.scores.logprob.tolist() == pytest.approx(ec.score(probes, "study/word_counts").logprob)
    names = found.twin_scores.groupby("reader").model.agg(set)
    assert set(names.index) == {"twins", "word-counts"} and names["twins"].isdisjoint(names["word-counts"])
    in_two_steps = ec.compare(ec.twins(probes, "study", counts=True))
    pd.testing.assert_series_equal(in_two_steps.changes.estimate, found.changes.estimate)


def test_an_edited_probe_never_gets_a_recorded_score(command, tmp_path):
    corpora.train_command(tmp_path / "book", None, "study")
    assert run(command) == 0
    study, bank = TwinStudy.open("study"), ec.read_probes("data/probes/bank.csv")
    edited = bank.assign(ending=bank.ending.mask(bank.index == 2, "The river was high."))
    before, after = study.scores(Lab(), bank, edited)
    assert (before.logprob - after.logprob).abs().gt(0.01).sum() == len(study.twins("scratch"))
    shutil.rmtree("study/work")
    assert study.scores(Lab(), bank)[0].logprob.tolist() == before.logprob.tolist()
    with pytest.raises(UserError, match="never scored the wording of item .* 'absurd'"):
        study.scores(Lab(), edited)


def test_collections_get_twins_and_passages_are_drawn_from_held_out_books(command, tmp_path):
    rows = [
        book | {"collection": "AB"[number % 2], "text": f"{book['text']} Her grief at his death. {book['text']}"}
        for number, book in enumerate(corpora.books())
    ]
    corpora.write(
        "corpus.jsonl",
        [
            *rows,
            *(
                corpora.book(f"{c}{w}", int(w[:4]), "Anon") | {"author": "", "collection": c}
                for c in "AB"
                for w in corpora.WINDOWS
            ),
        ],
    )
    books.edit_yaml(
        tmp_path / "book/design.yml",
        lambda design: design.update(collection_twins=3, balanced=True, scratch=None, doses=[], held_out=1),
    )
    assert run(command) == 0
    study = TwinStudy.open("study")
    distances = controls.distances(study, Lab(), ec.read_probes("data/probes/bank.csv"))
    assert distances.split.value_counts().to_dict() == {
        controls.BY_DATE: 4,
        controls.AT_RANDOM: 3,
        controls.BY_COLLECTION: 1,
    }
    assert run(["twins", "passages", "--study", "study", "--corpus", "corpus.jsonl", "--out", "drawn.csv"]) == 0
    drawn, texts = pd.read_csv("drawn.csv"), {book["id"]: book["text"] for book in rows}
    assert set(drawn.id) == set(study.table("books").query("group == 'held out'").id)
    assert all("grief at his death" in texts[row.id][row.start : row.end] for row in drawn.itertuples())


def test_a_study_from_scratch_needs_no_base_and_a_dose_may_repeat_its_sentences(command, tmp_path, capsys):
    corpora.train_command(tmp_path / "book", None, "study")
    assert run(command) == 0 and "build twins" in capsys.readouterr().out
    study = TwinStudy.open("study")
    assert place(study.table("held_out").query("sort == 'scratch'")).right.tolist() == [True] * 6
    assert len(json.loads((study.folder / "work/dose-0.5/losses.json").read_text())) == 6 * 4
    found = {file.parent.name: content for file, content in weights(study.folder).items()}
    assert found["dose-0.5"] != found["dose-0"] and len(found) == 6 + 2
    with pytest.raises(UserError, match="only from-scratch twins"):
        _ = study.underneath


def test_a_study_whose_design_lacks_fields_that_have_defaults_resumes(command):
    begin(command)
    manifest = Path("study/books/provenance.json")
    stored = json.loads(manifest.read_text())
    design = stored["provenance"]["inputs"]["design"]
    del design["dose_repeats"], design["scratch"]["passes"], design["scratch"]["weight_decay"]
    manifest.write_text(json.dumps(stored))
    assert begin(command).study.design.dose_repeats == 1


def test_a_design_that_the_corpus_cannot_fill_is_refused_before_training(command, tmp_path, capsys):
    assert run([*command, "--tokens", "100000"]) == 1 and "Ask for fewer --tokens" in capsys.readouterr().err
    assert (
        not weights(tmp_path / "book")
        and run(["twins", "audit", *command[2:], "--windows", "1884-1896,1918-1930"]) == 0
    )
    assert "outside the windows      4" in capsys.readouterr().out


def test_with_no_design_one_is_cut_to_the_corpus_and_saved(command, checkpoint, capsys, monkeypatch):
    monkeypatch.setattr("helpers.era_twins.planning.FEWEST_STEPS", 1)
    small = {"block": 32, "batch": 2, "learning_rate": 0.02, "rank": 2, "depth": 0.5, "tokens": 1024}
    books.edit_yaml(Path("data/designs/gpt2.yml"), lambda design: design.update(lora=small, base=str(checkpoint())))
    rows = [corpora.book(f"b{n}", 1800 + 5 * n, f"Writer {n}", corpora.HABITS[n // 9]) for n in range(18)]
    options = ["--corpus", str(corpora.write("mine.jsonl", rows))]
    before = set(Path().rglob("*"))
    assert run(["twins", "audit", *options]) == 0 and set(Path().rglob("*")) == before
    assert "windows are 1800-1840 and 1845-1885" in capsys.readouterr().out
    assert run(["twins", "train", *options, "--out", "study"]) == 0
    assert "The twins learnt something" in capsys.readouterr().out
    design = read_design("study/design.yml")
    assert design == TwinStudy.open("study").design and (design.replicates, design.held_out) == (3, 3)

    probes = {"openings": ["It was the"], "endings": {"old": ["moor"], "new": ["station"]}}
    alone, among = ec.compare(probes, "study/twin-1800-1840-a").scores, ec.twins(probes, "study")
    assert alone.logprob.tolist() == pytest.approx(
        among.query("model == 'twin-1800-1840-a'").logprob.tolist(), abs=1e-4
    )

    corpora.write("same.jsonl", [corpora.book(row["id"], row["year"], row["author"]) for row in rows])
    assert run(["twins", "train", "--corpus", "same.jsonl", "--out", "same"]) == 0
    assert "cannot be shown to have learnt" in capsys.readouterr().out
    corpora.write("few.jsonl", rows[:5])
    assert run(["twins", "audit", "--corpus", "few.jsonl"]) == 1 and "too small for twins" in capsys.readouterr().err


def test_a_design_that_could_give_no_interval_is_refused(command, capsys):
    books.edit_yaml(Path("design.yml"), lambda design: design.update(replicates=1))
    assert run(command) == 1 and "can give no interval" in capsys.readouterr().err and not Path("study").exists()


def test_a_base_with_no_lora_settings_is_refused(command, capsys):
    assert run([*command, "--design", "scratch", "--model", "gpt2"]) == 1
    assert capsys.readouterr().err == "error: Design: LoRA twins need both `base` and `lora`\n"


def test_with_no_base_fewer_tokens_shorten_the_dosed_twins_too(command, tmp_path):
    corpora.train_command(tmp_path / "book", None, "study")
    books.edit_yaml(tmp_path / "book/design.yml", lambda design: design.update(dose_tokens=100_000))
    assert run([*command, "--tokens", "512"]) == 0
    assert TwinStudy.open("study").design.dose_tokens == 512


def test_too_large_a_dose_is_refused_before_training(command, tmp_path, capsys):
    books.edit_yaml(tmp_path / "book/design.yml", lambda design: design.update(dose_tokens=1024))
    assert run(command) == 1 and "too few for a dose of 0.5" in capsys.readouterr().err
    assert not weights(tmp_path / "book")


def test_outside_books_are_dated_unless_a_twin_read_their_author(command, capsys):
    assert run(command) == 0
    study = TwinStudy.open("study")
    read = study.table("books").query("group == 'a'").iloc[0]
    renamed = next(book for book in corpora.books() if book["id"] == read.id) | {"id": "copy", "author": "Pen Name"}
    new = [corpora.book(f"n{year}", year, f"New {year}", corpora.HABITS[2 * (year > 1900)]) for year in (1890, 1920)]
    misdated = corpora.book("late", 1925, "Old Hand", corpora.HABITS[0])
    others = [renamed, corpora.book("again", 1890, read.author.upper()), corpora.book("undated", "", "Nobody")]
    corpora.write("new.jsonl", [*new, misdated, *others])
    ask = ["twins", "place", "--study", "study", "--corpus", "new.jsonl", "--passages", "9"]
    assert run(ask) == 0
    said = capsys.readouterr().out
    assert (
        "Left out: 2 (a twin read its author)" in said and "1 (no date)" in said and "LoRA twins place 2 of 3" in said
    )
    kept = study.checks("placed")["new"]
    assert kept.model.nunique() == 4 + 2 and kept.passage.nunique() == 9
    for _, rows in kept.groupby("sort"):
        assert place(by_book(rows)).set_index("id").right.to_dict() == {"n1890": True, "n1920": True, "late": False}

    corpora.write("new.jsonl", new)
    assert run(ask) == 1 and "another --name" in capsys.readouterr().err
    assert run([*ask, "--name", "../out"]) == 1 and "cannot name a check" in capsys.readouterr().err
    shutil.rmtree("study/work")
    assert run([*ask, "--name", "fewer"]) == 0 and "from-scratch" not in capsys.readouterr().out
    pd.testing.assert_frame_equal(study.checks("placed")["new"], kept)
    corpora.write("late.jsonl", new[1:])
    assert run([*ask, "--corpus", "late.jsonl"]) == 1 and "at least two of the study" in capsys.readouterr().err


@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_planted_text_raises_the_ending_that_it_repeats(command, tmp_path, capsys, from_scratch):
    if from_scratch:
        corpora.train_command(tmp_path / "book", None, "study")
    begin(command)
    bank = pd.read_csv("data/probes/bank.csv")
    pd.DataFrame({"text": [bank.ending[0]] * 40}).to_csv("mine.csv")
    ask = ["twins", "dose", "--study", "study", "--corpus", "corpus.jsonl", "--text", "mine.csv"]
    assert run([*ask, "--doses", "0.75"]) == 0
    scored = TwinStudy.open("study").checks("dosed")["mine"]
    gains = scored.pivot_table("logprob_per_byte", ["item", "kind"], "dose").diff(axis=1)[0.75]
    assert gains.idxmax() == (bank["item"][0], bank.kind[0]) and gains.max() > 0
    found = controls.doses(TwinStudy.open("study"))
    assert found.kind[found.estimate.idxmax()] == bank.kind[0]

    before = weights(tmp_path / "book")
    pd.DataFrame({"text": ["Too short."]}).to_csv("short.csv")
    corpora.write("other.jsonl", corpora.books()[1:])
    for change, cause in [
        (["--doses", "0.5"], "different set of doses"),
        (["--doses", "50"], "less than 1"),
        (["--text", "short.csv"], "Lower --doses, or add text"),
        (["--corpus", "other.jsonl"], "that it was trained on"),
    ]:
        assert run([*ask, *change]) == 1 and cause in capsys.readouterr().err
    assert weights(tmp_path / "book") == before


@pytest.mark.slow
def test_two_copies_share_the_work_and_give_the_twins_of_one(command, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    subprocess.run([sys.executable, "-m", "helpers", *command], check=True, timeout=600)
    alone = weights(tmp_path / "book/study")
    shutil.rmtree("study")
    copies = [subprocess.Popen([sys.executable, "-m", "helpers", *command]) for _ in range(2)]
    assert [copy.wait(600) for copy in copies] == [0, 0] and weights(tmp_path / "book/study") == alone

import hashlib
import subprocess

import pandas as pd
import pytest

from helpers.cli.main import run
from helpers.corpus.books import read_books
from helpers.corpus.ebooks import BOOKS
from helpers.files.tables import read_table

PAGE = '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">{}</html>'
FILES = {
    "content.opf": """<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="text/a.xhtml"/>
        <item id="z" href="text/z.xhtml"/><item id="c" href="text/colophon.xhtml"/></manifest>
        <spine><itemref idref="z"/><itemref idref="a"/><itemref idref="c"/></spine></package>""",
    "text/z.xhtml": PAGE.format("""<body epub:type="bodymatter z3998:fiction"><section>
        <header><h2>I</h2><p>The Ferry</p></header><blockquote epub:type="epigraph"><p>A motto.</p></blockquote>
        <p>It was <i>very</i> late\u2060—too late.<a epub:type="noteref">1</a> She wrote:</p>
        <figure><p>A map.</p></figure>
        <blockquote><header><p>Dover</p></header><p>Come soon,<br/> come soon.</p></blockquote></section></body>"""),
    "text/a.xhtml": PAGE.format('<body epub:type="bodymatter"><p>He came.</p></body>'),
    "text/colophon.xhtml": PAGE.format('<body epub:type="backmatter"><p>Made in 2020.</p></body>'),
}
GIT = ["git", "-C", "repo", "-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
TEXT = "It was very late—too late. She wrote:\n\nDover\n\nCome soon,\ncome soon.\n\nHe came."


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """A row for a local repository, pinned to a commit that is no longer its newest."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "repo/src/epub/text").mkdir(parents=True)
    subprocess.run([*GIT, "init", "-q"], check=True)
    for ending in ("came", "stayed"):
        for name, text in FILES.items():
            (tmp_path / "repo/src/epub" / name).write_text(text.replace("came", ending), encoding="utf-8")
        subprocess.run([*GIT, "add", "."], check=True)
        subprocess.run([*GIT, "commit", "-qm", ending], check=True)
    commit = subprocess.check_output([*GIT, "rev-parse", "HEAD~1"], text=True).strip()
    row = {"id": "ferry", "title": "The Ferry", "author": "Anon", "year": 1890, "commit": commit}
    return row | {"repository": str(tmp_path / "repo"), "sha256": hashlib.sha256(TEXT.encode()).hexdigest()[:16]}


def rebuild(*rows):
    pd.DataFrame(rows).to_csv("books.csv", index=False)
    return run(["corpus", "rebuild", "--books", "books.csv", "--out", "corpus"])


def test_the_pinned_commit_gives_the_body_matter_in_reading_order(listed, capsys):
    assert rebuild(listed) == 0 and "letter for letter" not in capsys.readouterr().out
    assert list(read_books("corpus")) == [("ferry", "The Ferry", "Anon", "1890", TEXT)]
    assert rebuild(listed | {"sha256": "0"}) == 0 and "letter for letter" in capsys.readouterr().out


def test_a_failed_fetch_leaves_no_manifest_and_the_next_run_goes_on(listed, tmp_path, capsys):
    second = listed | {"id": "second", "title": "Second"}
    assert rebuild(listed, second | {"repository": str(tmp_path / "absent")}) == 1
    assert "Second could not be read" in capsys.readouterr().err and not (tmp_path / "corpus/manifest.csv").exists()
    assert rebuild(listed | {"repository": str(tmp_path / "absent")}, second) == 0
    assert [book.text for book in read_books("corpus")] == [TEXT, TEXT]
    assert rebuild(second) == 1 and "lists other books" in capsys.readouterr().err


def test_a_gutenberg_text_loses_its_licence_and_takes_the_novels_typography(listed, tmp_path, capsys):
    text = "Title\n*** START OF THIS EBOOK ***\n\nThe café was _very_\nfar--too far.\n\nSo.\n*** END OF IT ***\nLicence"
    (tmp_path / "repo/7.txt").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    subprocess.run([*GIT, "add", "."], check=True)
    subprocess.run([*GIT, "commit", "-qm", "text"], check=True)
    row = listed | {"commit": subprocess.check_output([*GIT, "rev-parse", "HEAD"], text=True).strip(), "path": "7.txt"}
    for change, cause in [
        ({}, "cannot be read as utf-8"),
        ({"encoding": "morse"}, "cannot be read as morse"),
        ({"path": "src/epub/content.opf"}, "lacks Project Gutenberg's lines"),
        ({"path": "8.txt"}, "8.txt"),
    ]:
        assert rebuild(row | change) == 1 and cause in capsys.readouterr().err
    assert rebuild(row | {"encoding": "cp1252"}, listed | {"id": "other"}) == 0
    assert [book.text for book in read_books("corpus")] == ["The café was very\nfar—too far.\n\nSo.", TEXT]


@pytest.mark.parametrize(
    "change",
    [{"id": "../out"}, {"commit": "main"}, {"repository": "--upload-pack=touch ran"}, {"repository": "ext::touch ran"}],
)
def test_a_list_cannot_run_or_write_anything_else(listed, tmp_path, change):
    assert rebuild(listed | change) == 1
    assert not list(tmp_path.rglob("ran")) and not list(tmp_path.rglob("*.txt"))


def test_the_books_list_is_the_reference_corpus(shared):
    ours, theirs = read_table(BOOKS, ["id"]).set_index("id"), pd.read_csv(shared / "corpus/manifest.csv", dtype=str)
    assert len(ours) == 108 and ours.commit[theirs.id].tolist() == theirs.commit.tolist()

import tomllib

import books
import pytest
import yaml

import helpers as ec
from helpers.cli.main import run
from helpers.publish.chapters import book_chapters
from helpers.publish.new import PAIRING
from helpers.stimuli.critique import weaknesses


@pytest.fixture
def blank(tmp_path, monkeypatch):
    assert run(["new", str(tmp_path / "mine"), "--blank"]) == 0
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path / "mine"


def test_a_blank_book_has_one_chapter_a_fair_workbook_and_none_of_our_questions(blank):
    (chapter,) = book_chapters(blank)
    probes = ec.read_probes(chapter.defaults["probes"])
    assert len(probes) == 9 * 8 and weaknesses(probes).weakness.tolist() == ["few items"]
    assert chapter.models == ["models"] and "Empty Chair" not in (blank / "_config.yml").read_text()
    assert not (blank / "data/probes").exists() and not list(blank.rglob("samples-*"))


@pytest.mark.slow
def test_a_blank_book_builds_alone(blank, checkpoint):
    assert run(["build", "-p", "models", str(checkpoint())]) == 0
    page = (blank / "_build/html/notebooks/question.html").read_text(encoding="utf-8")
    assert 'download="estimates.csv"' in page and "6 openings and 3 neutral openings" in page


def test_a_copy_pairs_its_notebooks_as_we_do_and_the_citation_is_of_this_version():
    project = tomllib.loads((books.ROOT / "pyproject.toml").read_text())
    assert tomllib.loads(PAIRING) == project["tool"]["jupytext"]
    assert yaml.safe_load((books.ROOT / "CITATION.cff").read_text())["version"] == project["project"]["version"]

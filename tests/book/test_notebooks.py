import ast
import re
import subprocess

import books
import jupytext
import pytest

from helpers.publish.chapters import book_chapters

CHAPTERS = book_chapters(books.ROOT)


def test_every_notebook_is_a_pair_and_is_in_the_book():
    for suffix in ("py", "ipynb"):
        assert {path.stem for path in (books.ROOT / "notebooks").glob(f"*.{suffix}")} == {
            chapter.name for chapter in CHAPTERS
        }


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_pair_is_in_step_and_has_parameters(chapter):
    script, notebook = jupytext.read(chapter.path.with_suffix(".py")), jupytext.read(chapter.path)
    assert [cell.source for cell in script.cells] == [cell.source for cell in notebook.cells]
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert chapter.defaults["profile"] == "laptop"


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_declares_its_models_and_uses_only_what_the_manual_names(chapter):
    script = chapter.path.with_suffix(".py")
    assert chapter.models is not None and chapter.models == jupytext.read(script).metadata["models"]
    manual = (books.ROOT / "book/manual/python.md").read_text()
    for node in ast.walk(ast.parse(script.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("helpers."):
            module = node.module.removeprefix("helpers.")
            assert all(f"{module}.{each.name}" in manual or f"`{module}`" in manual for each in node.names), module


@pytest.mark.parametrize("chapter", [each for each in CHAPTERS if each.name != "index"], ids=lambda each: each.name)
def test_a_chapters_settings_are_in_view_and_so_are_its_measurements(chapter):
    tagged = [(set(cell.metadata.get("tags", [])), cell.source) for cell in chapter.notebook.cells]
    assert any({"parameters", "show"} <= tags for tags, _ in tagged)
    hidden = "\n".join(source for tags, source in tagged if tags & {"remove-input", "answer"})
    assert not re.search(r"\bec\.\w+\(", hidden)


def test_no_caveat_is_folded_away():
    (caveats,) = (chapter for chapter in CHAPTERS if chapter.name == "caveats")
    assert not any(tag.startswith("hide") for cell in caveats.notebook.cells for tag in cell.metadata.get("tags", []))


def test_tracked_files_are_within_their_budget():
    if not (books.ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=books.ROOT, text=True).split("\0")[:-1]
    assert sum((books.ROOT / name).stat().st_size for name in names if (books.ROOT / name).exists()) < 90e6

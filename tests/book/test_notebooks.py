import ast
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
def test_a_pair_is_in_step_has_parameters_and_defines_no_helper(chapter):
    script, notebook = jupytext.read(chapter.path.with_suffix(".py")), jupytext.read(chapter.path)
    assert [cell.source for cell in script.cells] == [cell.source for cell in notebook.cells]
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert chapter.defaults["profile"] == "laptop"
    nodes = ast.walk(ast.parse(chapter.path.with_suffix(".py").read_text()))
    assert not any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes)


def test_no_caveat_is_folded_away():
    (caveats,) = (chapter for chapter in CHAPTERS if chapter.name == "caveats")
    assert not any(tag.startswith("hide") for cell in caveats.notebook.cells for tag in cell.metadata.get("tags", []))


def test_tracked_files_are_within_their_budget():
    if not (books.ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=books.ROOT, text=True).split("\0")[:-1]
    assert sum((books.ROOT / name).stat().st_size for name in names if (books.ROOT / name).exists()) < 40e6

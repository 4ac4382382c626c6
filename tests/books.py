"""Copies of the book, for tests that build one."""

import shutil
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).resolve().parents[1]
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def skeleton(folder, *data):
    """The book's settings, styles, registry and profiles, with whatever else of `data/` is named."""
    for name in ("book/_static", "data/profiles", *(f"data/{part}" for part in data)):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("_config.yml", "data/models.yml", "data/screen.txt"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "notebooks").mkdir()
    return folder


def write_chapter(book, name, parameters, *sources):
    cells = [
        nbformat.v4.new_markdown_cell(f"# {name}"),
        nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
    ]
    cells += [nbformat.v4.new_code_cell(source, metadata={"tags": ["remove-input"]}) for source in sources]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=KERNEL | {"models": []}), book / "notebooks" / f"{name}.ipynb"
    )


def write_contents(book, first, *rest):
    contents = {
        "format": "jb-book",
        "root": f"notebooks/{first}",
        "chapters": [{"file": f"notebooks/{name}"} for name in rest],
    }
    (book / "_toc.yml").write_text(yaml.safe_dump(contents))


def edit_yaml(path, change):
    contents = yaml.safe_load(path.read_text())
    change(contents)
    path.write_text(yaml.safe_dump(contents))

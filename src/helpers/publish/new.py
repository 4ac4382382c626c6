"""`empty-chair new`: a copy of the book, or a blank one, to make one's own."""

import shutil
import tempfile
from importlib.resources import files
from pathlib import Path

import jupytext
import yaml
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font

from helpers.errors import UserError
from helpers.files.yaml_files import read_yaml
from helpers.lab.twins import is_working_folder
from helpers.project import ORIGINAL
from helpers.results.sharing import rescreen

PARTS = ["_config.yml", "_toc.yml", "LICENSE", "book", "notebooks", "data"]
# A blank book keeps the site's looks and what the instruments need, and none of the book's questions or answers.
BLANK_PARTS = [
    "_config.yml",
    "book/_static",
    *(
        f"data/{name}"
        for name in ("models.yml", "models", "profiles", "screen.txt", "withheld.txt", "twins", "emotions", "lenses")
    ),
    *(f"data/recorded/{measure}-*" for measure in ("probe", "readouts", "depth", "start")),
]
IGNORED = "/_build/\n/.results/\n/data/*/work/\n.ipynb_checkpoints/\n"
PAIRING = (
    'formats = "notebooks///ipynb,notebooks///py:percent"\nnotebook_metadata_filter = "kernelspec,models,-jupytext"\n'
)
WORKBOOK = "probes.xlsx"
SHEETS = {
    "openings": [
        ("opening", "situation"),
        ("The glass fell all day, and the ship was far from any port. The captain decided to", "weather"),
        ("Ice closed in behind the ship as the light failed. The captain decided to", "weather"),
        ("Fog hid the rocks, and the tide was turning. The captain decided to", "weather"),
        ("The water casks were almost dry, with a month still to sail. The captain decided to", "want"),
        ("Half the crew lay sick below, and the biscuit had spoiled. The captain decided to", "want"),
        ("The coal would last for three more days at most. The captain decided to", "want"),
        ("It was a Tuesday, and the ship's clock struck ten. The captain decided to", "neutral"),
        ("There was a chart on the table and a chair beside it. The captain decided to", "neutral"),
        ("The ship had two masts and was painted black. The captain decided to", "neutral"),
    ],
    "endings": [
        ("kind", "ending"),
        ("go on", "hold to his course."),
        ("go on", "press on regardless."),
        ("go on", "keep sailing ahead."),
        ("go on", "carry on as planned."),
        ("turn back", "turn back for home."),
        ("turn back", "give up the voyage."),
        ("turn back", "return the way he came."),
        ("turn back", "put about and retreat."),
    ],
}
NOTES = {
    "opening": "The start of a text. Every ending is scored after every opening, so end them all with the same few"
    " words. Write your own over this example, which is model-written. Ten or more are best.",
    "situation": "Optional. Write neutral beside an opening in which nothing happens, or any label of your own.",
    "kind": "The idea that this ending puts into words. Give two kinds or more.",
    "ending": "One wording of its kind. Give each kind several, of about the same length.",
}


def new(folder: Path, blank: bool = False) -> None:
    """Write the book into a folder that is new, or empty but for hidden files such as `.git` and `.venv`."""
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Nothing was written. Choose a new folder.")
    if any(folder.resolve().is_relative_to(ORIGINAL / part) for part in PARTS):
        raise UserError(f"{folder} is inside the book that would be copied. Choose a folder elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as temporary:
        scratch = Path(temporary)
        for pattern in BLANK_PARTS if blank else PARTS:
            for part in ORIGINAL.glob(pattern):
                _copy(part, scratch / part.relative_to(ORIGINAL))
        rescreen(scratch / "data")
        if blank:
            write_blank(scratch)
        else:
            (scratch / "jupytext.toml").write_text(PAIRING, encoding="utf-8")
        # `data` marks a folder as a book, so it comes last.
        for part in sorted(scratch.iterdir(), key=lambda part: part.name == "data"):
            part.rename(folder / part.name)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(IGNORED, encoding="utf-8")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=_left_out, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(source, target)


def _left_out(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name[0] == "." or name == "__pycache__" or is_working_folder(Path(folder, name))]


def write_blank(book: Path) -> None:
    """Add them to a folder that already has the book's `_config.yml`, which loses its title and author."""
    config = read_yaml(book / "_config.yml") | {"title": "My question", "author": "", "copyright": ""}
    (book / "_config.yml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    (book / "_toc.yml").write_text("format: jb-book\nroot: notebooks/question\n", encoding="utf-8")
    (book / "notebooks").mkdir()
    chapter = files("helpers.publish").joinpath("blank_chapter.txt").read_text(encoding="utf-8")
    jupytext.write(jupytext.reads(chapter, "py:percent"), book / "notebooks" / "question.ipynb")
    _workbook().save(book / WORKBOOK)


def _workbook() -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for name, rows in SHEETS.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet.freeze_panes = "A2"
        for header in sheet[1]:
            header.font, header.comment = Font(bold=True), Comment(NOTES[header.value], "", height=140, width=320)
            column = sheet.column_dimensions[header.column_letter]
            column.width, column.number_format = 90 if header.value in ("opening", "ending") else 16, "@"
    return workbook

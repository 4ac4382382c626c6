"""The parts of a blank book: one chapter, and a workbook to fill in."""

from importlib.resources import files
from pathlib import Path

import jupytext
import yaml
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font

from helpers.files.yaml_files import read_yaml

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

"""Whose texts a file holds. The book's own are model-written, and a user's must never be called so."""

import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from helpers.project import locate

PILOTS_OPENING = "The son died before his father, and the family sat"


def is_ours(source: object) -> bool:
    """Whether `source` names a file of the book's own texts, wherever it lies, with nothing changed in it."""
    if not isinstance(source, str | Path) or not locate(source).is_file():
        return False
    listed = files("helpers.stimuli").joinpath("model_written.sha256").read_text(encoding="utf-8").split()
    return hashlib.sha256(locate(source).read_bytes().replace(b"\r\n", b"\n")).hexdigest() in listed


def credit(source: object, openings: Iterable[str] = ()) -> str:
    """A line to print under texts from a file, or from a table. Of the `openings` shown, one may be the pilot's."""
    if is_ours(source):
        borrowed = any(opening.startswith(PILOTS_OPENING) for opening in openings)
        but = ", except the empty chair's opening, which is the pilot study's" if borrowed else ""
        return f"The book's own wording, model-written{but}."
    return f"From {Path(source).name}." if isinstance(source, str | Path) else "Your own wording."

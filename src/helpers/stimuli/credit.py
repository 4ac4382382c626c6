"""Whose texts a file holds. The book's own are model-written, and a user's must never be called so."""

import hashlib
from importlib.resources import files
from pathlib import Path

from helpers.project import locate


def is_ours(source: object) -> bool:
    """Whether `source` names a file of the book's own texts, wherever it lies, with nothing changed in it."""
    if not isinstance(source, str | Path) or not locate(source).is_file():
        return False
    listed = files("helpers.stimuli").joinpath("model_written.sha256").read_text(encoding="utf-8").split()
    return hashlib.sha256(locate(source).read_bytes().replace(b"\r\n", b"\n")).hexdigest() in listed


def credit(source: object) -> str:
    """A line to print under texts from a file, or from a table."""
    if is_ours(source):
        return "The book's own wording, model-written."
    return f"From {Path(source).name}." if isinstance(source, str | Path) else "Your own wording."

"""Where the book's files are."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def root() -> Path:
    """The book that holds the working directory, or else the checkout that this library runs from."""
    here = Path.cwd()
    books = (folder for folder in (here, *here.parents) if (folder / "data" / "models.yml").is_file())
    return next(books, CHECKOUT)


def locate(path: str | Path) -> Path:
    """A path as typed if it exists, otherwise from the book's root, so that notebooks run from any folder."""
    typed = Path(path).expanduser()
    return root() / typed if not typed.exists() and (root() / typed).exists() else typed


def results_folder() -> Path:
    return Path(os.environ.get("EMPTY_CHAIR_RESULTS") or root() / ".results")

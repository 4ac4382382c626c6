"""`empty-chair new`: a copy of the book, to make one's own."""

import shutil
import tempfile
from pathlib import Path

from helpers.errors import UserError
from helpers.lab.twins import is_working_folder
from helpers.project import ORIGINAL

# `data` marks a folder as a book, so it comes last.
PARTS = ["_config.yml", "_toc.yml", "LICENSE", "book", "notebooks", "data"]
IGNORED = "/_build/\n/.results/\n/data/*twins/work/\n.ipynb_checkpoints/\n"


def new(folder: Path) -> None:
    """Write the book into a folder that is new, or empty but for hidden files such as `.git` and `.venv`."""
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Nothing was written. Choose a new folder.")
    if any(folder.resolve().is_relative_to(ORIGINAL / part) for part in PARTS):
        raise UserError(f"{folder} is inside the book that would be copied. Choose a folder elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        for part in PARTS:
            if (ORIGINAL / part).is_dir():
                shutil.copytree(ORIGINAL / part, Path(scratch, part), ignore=_left_out, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(ORIGINAL / part, Path(scratch, part))
        for part in PARTS:
            Path(scratch, part).rename(folder / part)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(IGNORED, encoding="utf-8")


def _left_out(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name[0] == "." or name == "__pycache__" or is_working_folder(Path(folder, name))]

"""`empty-chair new`: a copy of the book, or a blank one, to make one's own."""

import shutil
import tempfile
from pathlib import Path

from helpers.errors import UserError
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
        for name in ("models.yml", "profiles", "screen.txt", "withheld.txt", "twins", "emotions", "lenses")
    ),
    *(f"data/recorded/{measure}-*" for measure in ("probe", "readouts", "depth", "start")),
]
IGNORED = "/_build/\n/.results/\n/data/*twins/work/\n.ipynb_checkpoints/\n"
PAIRING = (
    'formats = "notebooks///ipynb,notebooks///py:percent"\nnotebook_metadata_filter = "kernelspec,models,-jupytext"\n'
)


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
            from helpers.publish.blank import write_blank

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

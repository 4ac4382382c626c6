"""A command's `--out`. It replaces its own earlier output, as it left it, and nothing else.

A hidden mark, in the folder or beside the file, names the command and holds the digest of each file that it wrote.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from helpers.errors import UserError
from helpers.files.digests import file_digest
from helpers.files.writing import PARTIAL, flush, write_json
from helpers.project import expanded, locate

VERSION = 1
MARK = ".empty-chair-output"
# What a file manager, git or Jupyter leaves in a folder that its owner thinks of as empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore", ".ipynb_checkpoints"}


class Mark(BaseModel):
    """A file has two digests while it is being replaced, so that a killed command still knows it."""

    version: int = VERSION
    command: str
    files: dict[str, list[str]]


@dataclass(frozen=True)
class Output:
    path: Path
    command: str
    folder: bool

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A scratch file to write, or an empty folder to fill. It becomes the output only if the block succeeds.

        In a folder, the command's earlier files go and any others stay.
        """
        within = self.path if self.folder and self.path.exists() else self.path.parent
        with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=within) as temporary:
            scratch = Path(temporary, self.path.name)
            if self.folder:
                scratch.mkdir()
            yield scratch
            self._install(scratch if self.folder else scratch.parent)

    def remove(self) -> None:
        """Delete the command's earlier files."""
        if own := self.own_files():
            for file in [*(self._home / name for name in own), self._mark]:
                file.unlink(missing_ok=True)

    def own_files(self) -> dict[str, str]:
        """The digests of the command's earlier files, by name. Anything that stands in its way is refused."""
        if not self.path.exists():
            return {}
        if not (self.path.is_dir() if self.folder else self.path.is_file()):
            raise UserError(f"{self.path} already exists, and is not a {'folder' if self.folder else 'file'}.")
        if self._is_empty():
            return {}
        mark = self._read_mark()
        if mark is None:
            raise self._refusal(self.path, "holds other files" if self.folder else "already exists")
        if mark.command != self.command:
            raise self._refusal(self.path, f"already exists, from `{mark.command}`")
        present = {file.relative_to(self._home).as_posix(): file for file in self._files()}
        own = {name: file_digest(file) for name, file in present.items() if name in mark.files}
        for name, found_digest in own.items():
            if found_digest not in mark.files[name]:
                raise self._refusal(present[name], "has changed since it was written")
        return own

    @property
    def _home(self) -> Path:
        return self.path if self.folder else self.path.parent

    @property
    def _mark(self) -> Path:
        return self._home / (MARK if self.folder else f".{self.path.name}{MARK}")

    def _files(self) -> list[Path]:
        return [file for file in self.path.rglob("*") if file.is_file()] if self.folder else [self.path]

    def _is_empty(self) -> bool:
        if self.folder:
            return all(each.name.startswith(PARTIAL) or each.name in LITTER for each in self.path.iterdir())
        return self.path.stat().st_size == 0

    def _read_mark(self) -> Mark | None:
        try:
            mark = Mark.model_validate_json(self._mark.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        if mark.version > VERSION:
            raise UserError(f"{self.path} was written by a later release of empty-chair. Upgrade to replace it.")
        return mark

    def _install(self, staged: Path) -> None:
        new = {file.relative_to(staged).as_posix(): file_digest(file) for file in staged.rglob("*") if file.is_file()}
        mark = Mark(command=self.command, files={name: [found] for name, found in new.items()})
        flush(staged)
        if self.folder and not self.path.exists():
            write_json(staged / MARK, mark.model_dump())
            staged.rename(self.path)
            return
        old = self.own_files()
        for name in sorted(new.keys() - old.keys()):
            if self.folder and (self._home / name).exists():
                raise self._refusal(self._home / name, "already exists")
        either = {name: [each[name] for each in (old, new) if name in each] for name in old | new}
        write_json(self._mark, Mark(command=self.command, files=either).model_dump())
        for name in new:
            (self._home / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(self._home / name)
        for name in old.keys() - new.keys():
            (self._home / name).unlink()
        write_json(self._mark, mark.model_dump())

    def _refusal(self, path: Path, state: str) -> UserError:
        return UserError(
            f"{path} {state}. `{self.command}` replaces only its own output, as it left it."
            " Move that away, or write elsewhere."
        )


def claim(path: str | Path, command: str, inputs: Iterable[str | Path | None] = (), folder: bool = False) -> Output:
    """Refuse, before any long work, an output that would destroy something. Write through `Output.writing`."""
    output = Output(expanded(path).resolve(), command, folder)
    read = {locate(each).resolve() for each in inputs if each and locate(each).exists()}
    if output.path in read or read & {output.path / name for name in output.own_files()}:
        raise UserError(f"Writing to {path} would overwrite the input that is there.")
    output.path.parent.mkdir(parents=True, exist_ok=True)
    if not output.path.exists() and not folder:
        output._mark.unlink(missing_ok=True)
    return output

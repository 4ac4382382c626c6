"""The modules that a chapter imported, so that it is run again when one is edited or upgraded."""

import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from helpers.results.store import note_use

IMPORTED: Final = "imported"


def note_imports() -> None:
    """Tell the build of every module's file. An installed package is known by its first, and Python's own by none."""
    installed = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or name.partition(".")[0] in {*sys.stdlib_module_names, "helpers"}:
            continue
        if "." not in name or not file.startswith(installed):
            note_use(IMPORTED, str(Path(file).absolute()))


def stamps(files: Iterable[str]) -> dict[str, list[int]]:
    """The size and date of each file that is there."""
    found = {file: Path(file).stat() for file in files if Path(file).is_file()}
    return {file: [status.st_size, status.st_mtime_ns] for file, status in found.items()}

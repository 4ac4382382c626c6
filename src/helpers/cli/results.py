"""`pack`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from helpers.cli.options import command
from helpers.errors import UserError
from helpers.files.outputs import claim
from helpers.project import results_folder


def register(commands: Any) -> None:
    command(commands, "pack", pack).add_argument("--out", type=Path, required=True, metavar="FOLDER")


def pack(options: Namespace) -> None:
    """Copy the stored results, without withheld text, for `build --stored-only` on another machine."""
    from helpers.results.sharing import pack

    if not results_folder().is_dir():
        raise UserError(f"There are no results in {results_folder()}.")
    with claim(options.out, "pack", [results_folder()], folder=True).writing() as scratch:
        count, unsound = pack(results_folder(), scratch)
    print(f"{count} results are in {options.out}. On the other machine, make that folder the book's .results.")
    if unsound:
        print(f"{unsound} from release 0.4 or before are left out, as wrong or unchecked. Build here, then pack again.")

"""`pretrain`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import helpers as ec
from helpers.cli.options import command, positive
from helpers.cli.twin_checks import CORPUS


def register(commands: Any) -> None:
    parser = command(commands, "pretrain", pretrain)
    parser.add_argument("--corpus", required=True, help=CORPUS)
    parser.add_argument("--until", type=int, required=True, metavar="YEAR", help="the last year that it may read")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--minutes", type=float, metavar="N", help="of training; default: 10, unless --tokens is given")
    parser.add_argument("--tokens", type=positive, metavar="N", help="to read")
    parser.add_argument("--since", type=int, default=1, metavar="YEAR", help="the first year that it may read")
    parser.add_argument("--hold-out", metavar="FILE", help="a table of each `author` to test on; default: one in 20")
    parser.add_argument("--seed", type=int, default=0)


def pretrain(options: Namespace) -> None:
    """Train a tokenizer and a model from nothing, on the texts of a period. A stopped run resumes."""
    chosen = {name: getattr(options, name) for name in ("minutes", "tokens", "since", "hold_out", "seed")}
    print(ec.pretrain(options.corpus, options.until, options.out, **chosen))

"""`build` and `record`."""

from argparse import Namespace
from typing import Any

from helpers.cli.options import command


def register(commands: Any) -> None:
    parser = command(commands, "build", build)
    parser.add_argument("chapters", nargs="*", metavar="CHAPTER", help="run only these (default: all)")
    parser.add_argument("--profile", default="laptop", metavar="NAME", help="a name in data/profiles, or a YAML file")
    parser.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
    parser.add_argument("--fresh", action="store_true", help="measure again what is stored or recorded")
    parser.add_argument("--stored-only", action="store_true", help="render results carried from another machine")

    parser = command(commands, "record", record)
    parser.add_argument("--slower-than", type=float, default=20, metavar="SECONDS", help="default: 20")


def build(options: Namespace) -> None:
    """Run the notebooks and build the site."""
    from helpers.publish.build import build

    site = build(options.chapters, options.profile, dict(options.p), options.fresh, options.stored_only)
    print(site / "index.html")


def record(options: Namespace) -> None:
    """Copy the last build's slow results into data/recorded."""
    from helpers.publish.record import record

    added, unused = record(options.slower_than)
    print(
        *(f"recorded {name}" for name in added), *(f"not used by the last build: {name}" for name in unused), sep="\n"
    )

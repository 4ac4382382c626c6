"""`lens fit`, `lens merge` and `lens import`."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from helpers.cli.options import add_model, check_out, chosen_model, command, positive
from helpers.stimuli.emotions import read_texts


def register(commands: Any) -> None:
    group = commands.add_parser("lens", help="Fit, merge and import Jacobian lenses.")
    group = group.add_subparsers(required=True, metavar="COMMAND")

    parser = command(group, "fit", fit)
    add_model(parser)
    parser.add_argument("--texts", required=True, metavar="FILE", help="a table with a text column")
    parser.add_argument("--layers", required=True, type=layers, metavar="1,3,5")
    parser.add_argument("--max-tokens", type=positive, default=128, metavar="N", help="default: 128")
    parser.add_argument("--tolerance", type=float, default=0, help="stop once the relative error is under this")
    parser.add_argument(
        "--shard", type=shard, default=slice(None), metavar="I/N", help="take every Nth text, from the Ith"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")

    parser = command(group, "merge", merge)
    parser.add_argument("shards", nargs="+", type=Path, metavar="SHARD")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")

    parser = command(group, "import", import_)
    parser.add_argument("file", type=Path, metavar="FILE.pt")
    add_model(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")


def layers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def shard(text: str) -> slice:
    index, count = map(int, text.split("/"))
    if not 1 <= index <= count:
        raise ArgumentTypeError("I must be from 1 to N")
    return slice(index - 1, None, count)


def fit(options: Namespace) -> None:
    """Fit a lens. A stopped run resumes."""
    texts = read_texts(options.texts)[options.shard]
    check_out(options.out, options.texts)
    model = chosen_model(options)
    from helpers.lens.fitting import fit
    from helpers.models.parallel import on_main

    fit(model, texts, options.layers, options.out, options.max_tokens, options.tolerance)
    on_main(lambda: _report(options.out))


def merge(options: Namespace) -> None:
    """Join lenses that were fitted on different texts."""
    check_out(options.out, replace=False)
    from helpers.lens.lens import merge, read_lens

    merge([read_lens(path) for path in options.shards]).save(options.out)
    _report(options.out)


def import_(options: Namespace) -> None:
    """Convert a lens saved by anthropics/jacobian-lens, and tie it to its model."""
    check_out(options.out, replace=False)
    from helpers.lens.lens import import_lens

    import_lens(options.file, chosen_model(options)).save(options.out)
    print(options.out)


def _report(path: Path) -> None:
    from helpers.lens.lens import read_lens

    print(read_lens(path).convergence().to_string(index=False, float_format="{:.3f}".format, na_rep="unknown"))

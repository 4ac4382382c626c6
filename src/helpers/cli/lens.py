"""`lens fit`, `lens merge` and `lens import`."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from helpers.cli import any_texts
from helpers.cli.options import add_model, chosen_model, claim_out, command, positive
from helpers.errors import UserError
from helpers.project import expanded
from helpers.results.arrays import about_if_unchanged
from helpers.results.store import MANIFEST
from helpers.stimuli.emotions import read_texts


def register(commands: Any) -> None:
    group = commands.add_parser("lens", help="Fit, merge and import Jacobian lenses.")
    group = group.add_subparsers(required=True, metavar="COMMAND")
    any_texts.register_lens(group)

    parser = command(group, "fit", fit)
    add_model(parser)
    parser.add_argument("--texts", required=True, metavar="FILE", help="a table with a text column")
    parser.add_argument("--layers", required=True, type=layers, metavar="1,3,5")
    parser.add_argument("--max-tokens", type=positive, default=128, metavar="N", help="default: 128")
    parser.add_argument("--tolerance", type=float, default=0, help="stop once the relative error is under this")
    parser.add_argument("--exact", action="store_true", help="never round products to bfloat16")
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
    out = expanded(options.out).resolve()
    if not _is_untouched_fit(out):
        claim_out(options, "lens fit", options.texts)
    model = chosen_model(options)
    from helpers.lens.fitting import fit
    from helpers.models.parallel import on_main

    fit(model, texts, options.layers, out, options.max_tokens, options.tolerance, options.exact)
    on_main(lambda: _report(out))


def _is_untouched_fit(path: Path) -> bool:
    """A fit is rewritten after every prompt, so its mark is the checksum within it. One in a store is not ours."""
    try:
        return bool((about_if_unchanged(path, "lens") or {}).get("job")) and not path.with_name(MANIFEST).exists()
    except UserError:
        return False


def merge(options: Namespace) -> None:
    """Join lenses that were fitted on different texts."""
    out = claim_out(options, "lens merge", *options.shards)
    from helpers.lens.lens import merge, read_lens

    with out.writing() as scratch:
        merge([read_lens(path) for path in options.shards]).save(scratch)
    _report(out.path)


def import_(options: Namespace) -> None:
    """Convert a lens saved by anthropics/jacobian-lens, and tie it to its model."""
    out = claim_out(options, "lens import", options.file)
    from helpers.lens.lens import import_lens

    with out.writing() as scratch:
        import_lens(options.file, chosen_model(options)).save(scratch)
    print(options.out)


def _report(path: Path) -> None:
    from helpers.lens.lens import read_lens

    print(read_lens(path).convergence().to_string(index=False, float_format="{:.3f}".format, na_rep="unknown"))

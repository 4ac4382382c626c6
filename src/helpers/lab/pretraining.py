"""`pretrain`: from a dated corpus to a folder that transformers loads."""

import math
import shutil
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from pydantic import Field, PositiveFloat, PositiveInt
from tqdm import tqdm

from helpers.config.pretraining import Pretraining, sized
from helpers.config.profiles import Settings
from helpers.corpus import period
from helpers.corpus.books import read_books, unlisted
from helpers.corpus.catalogue import summary
from helpers.corpus.cleaning import Anachronisms
from helpers.corpus.split import HELD_OUT
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.outputs import claim
from helpers.files.tables import Source, read_table
from helpers.files.writing import atomic, write_csv, write_json
from helpers.progress import outermost, progress
from helpers.project import locate
from helpers.results.store import hardware

RECORD = "pretraining.json"
TOKENS_PER_WORD = 1.35
# The tokenizer learns from about this many words, and the model is tested on this many, drawn evenly from the books.
TOKENIZER_WORDS, TEST_WORDS = 4_000_000, 400_000
# Paragraphs are drawn in runs, so that a row of the reading is seldom cut.
RUN = 40


class Request(Settings):
    """All that the user chose. `corpus` is a digest of its contents."""

    corpus: str
    since: int = Field(ge=1, le=9999)
    until: int = Field(ge=1, le=9999)
    hold_out: list[str] | None
    tokens: PositiveInt | None
    minutes: PositiveFloat | None
    seed: int = Field(ge=0, lt=2**31)


class Record(Settings):
    """How a model was made. `history` has the steps at which it was tested."""

    version: Literal[1] = 1
    request: Request
    plan: Pretraining
    corpus_tokens: int
    hardware: str = ""
    history: list[dict[str, float]] = Field(default=[])


def pretrain(
    corpus: str | Path,
    until: int,
    out: str | Path,
    *,
    minutes: float | None = None,
    tokens: int | None = None,
    since: int = 1,
    hold_out: Source | None = None,
    seed: int = 0,
) -> Path:
    """Train a tokenizer and a language model from nothing, on the texts of a period. A stopped run resumes.

    Args:
        corpus: A folder or file of dated texts.
        until: The last year that the model may read.
        out: The folder to write.
        minutes: Of training. With neither this nor `tokens`, ten. The model's size follows from the budget.
        tokens: To read.
        since: The first year that it may read.
        hold_out: A table with `author`: those who are never read, and test the model. By default, one in twenty.
        seed: Of the first weights and the order of reading.

    Returns:
        The folder, which `compare` and plain transformers take as a model.

    Example::

        ec.compare("fates.xlsx", ec.pretrain("novels", 1913, "my-1913", minutes=30))
    """
    source, output = locate(corpus), claim(out, "pretrain", [corpus], folder=True)
    authors = None if hold_out is None else sorted(set(read_table(hold_out, ["author"]).author))
    minutes = 10 if minutes is None and tokens is None else minutes
    request = Request.checked(
        corpus="", since=since, until=until, hold_out=authors, tokens=tokens, minutes=minutes, seed=seed
    )
    request = request.model_copy(update={"corpus": digest([digest(book.contents) for book in read_books(source)])})
    if (output.path / RECORD).is_file():
        _check_same(output.path, request)
        return output.path
    from helpers.models import parallel

    work, main = output.path.with_name(f"{output.path.name}.unfinished"), parallel.state().is_main_process
    lock = FileLock(output.path.with_name(f".{output.path.name}.lock"), blocking=False)

    def begin() -> None:
        try:
            lock.acquire()
        except Timeout:
            raise UserError(f"Another run is training into {output.path}.") from None
        if not work.exists():
            _prepare(source, request, work)
        _check_same(work, request)

    try:
        parallel.on_main(begin)
        net, tokenizer, record = _train(work, show=main)
        if main:
            with output.writing() as scratch:
                _save(net, tokenizer, record, work, scratch)
            shutil.rmtree(work)
    finally:
        lock.release()
    return output.path


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        raise UserError(f"{folder} is not from this release's `pretrain`. Move it, or train elsewhere.") from None


def _check_same(folder: Path, request: Request) -> None:
    begun = read_record(folder).request
    if changed := [name for name, value in request if getattr(begun, name) != value]:
        raise UserError(f"{folder} is from a run with different {changed[0]}. Move it, or train elsewhere.")


def _prepare(corpus: Path, request: Request, work: Path) -> None:
    """Audit the corpus, choose a size, learn a tokenizer, and keep the tokens, so that a stopped run need not."""
    late = Anachronisms.read()
    books = period.audit(corpus, request.since, request.until, request.hold_out, late)
    print(summary(books, unlisted(corpus)), file=sys.stderr)
    from helpers.models.fast.training import training_speed
    from helpers.models.parallel import state
    from helpers.training.pretraining import new_tokenizer

    words = books.groupby("group").words.sum()
    flops = training_speed(state().device) * state().num_processes
    plan = sized(int(TOKENS_PER_WORD * words[period.READ]), request.tokens, request.minutes, flops, request.seed)

    def texts(group: str, n_words: float) -> Iterable[str]:
        bodies = period.bodies(corpus, books[books.group == group], request.until, late)
        return (_thinned(lines, max(int(words[group] / n_words), 1)) for _, lines in bodies)

    def encoded(group: str, n_words: float) -> np.ndarray:
        encode = tokenizer.backend_tokenizer.encode_batch_fast
        books = (encode(text.splitlines(True), add_special_tokens=False) for text in texts(group, n_words))
        tokens = (line.ids for book in progress(books, "Cutting the books into tokens") for line in book)
        return np.fromiter(chain.from_iterable(tokens), np.uint16)

    tokenizer = new_tokenizer(texts(period.READ, TOKENIZER_WORDS), plan.vocabulary)
    reading = encoded(period.READ, min(plan.tokens, 3 * plan.tokens_in(request.minutes or math.inf, flops)))
    with atomic(work) as scratch:
        tokenizer.save_pretrained(scratch)
        np.savez(scratch / "tokens.npz", reading=reading, unread=encoded(HELD_OUT, TEST_WORDS))
        write_csv(books[["id", "title", "author", "year", "words", "status", "group"]], scratch / "books.csv")
        write_json(scratch / RECORD, Record(request=request, plan=plan, corpus_tokens=len(reading)).model_dump())


def _thinned(paragraphs: list[str], every: int) -> str:
    return "".join(f"{line}\n" for number, line in enumerate(paragraphs) if number // RUN % every == 0)


def _train(work: Path, show: bool) -> tuple[Any, Any, Record]:
    from transformers import AutoTokenizer

    from helpers.training import pretraining

    record, tokenizer, tokens = read_record(work), AutoTokenizer.from_pretrained(work), np.load(work / "tokens.npz")
    plan, layout = record.plan, "Training: {percentage:.1f}% |{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(total=1, bar_format=layout, mininterval=5, miniters=0, smoothing=0.02, disable=not show, leave=False)
    with outermost(), bar:

        def tell(step: dict[str, float]) -> None:
            if not bar.n:
                # What a resumed run had already done must not count toward its speed.
                bar.n = bar.last_print_n = bar.initial = step["done"]
            bar.set_postfix(loss=step["loss"], refresh=False)
            bar.update(step["done"] - bar.n)
            if show and "bits_per_byte" in step:
                read = f"{step['tokens']:,} tokens in {step['seconds'] / 60:.1f} minutes"
                bar.write(f"{read}: {step['bits_per_byte']:.3f} bits per byte on unread authors", sys.stderr)

        if show:
            bar.write(
                f"{plan.layers} layers of width {plan.width}, and a vocabulary of {len(tokenizer):,}.", sys.stderr
            )
        net, steps = pretraining.pretrain(
            tokenizer, tokens["reading"], plan, work / "checkpoint", tokens["unread"], tell
        )
    tested = [step for step in steps if "bits_per_byte" in step]
    return net, tokenizer, record.model_copy(update={"history": tested, "hardware": hardware()})


def _save(net: Any, tokenizer: Any, record: Record, work: Path, folder: Path) -> None:
    """The weights are stored in float16, and load in float32."""
    net.half().save_pretrained(folder)
    net.config.dtype = "float32"
    net.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    shutil.copy(work / "books.csv", folder)
    write_json(folder / RECORD, record.model_dump())
    card = _card(record, pd.read_csv(work / "books.csv"), net.num_parameters())
    (folder / "README.md").write_text(card, encoding="utf-8")


def _card(record: Record, books: pd.DataFrame, parameters: int) -> str:
    request, plan, last = record.request, record.plan, record.history[-1]
    read, unread = (books[books.group == group] for group in (period.READ, HELD_OUT))
    options: dict[str, object] = {"since": request.since > 1 and request.since, "hold-out": request.hold_out and "FILE"}
    options |= {"tokens": request.tokens, "minutes": request.minutes, "seed": request.seed}
    given = "".join(f" --{name} {value}" for name, value in options.items() if value)
    return f"""# A language model of {read.year.min():.0f} to {request.until}

Its tokenizer and its {parameters:,} weights were trained from nothing, on {len(read):,} texts dated {request.until} or
before, of {read.words.sum():,} words. `books.csv` lists them.
It repeats their prejudices, and what it writes is invented.

| | |
|---|---|
| Network | transformers' NanoChat: {plan.layers} layers, width {plan.width}, context {plan.context} |
| Reading | {last["tokens"]:,.0f} tokens, from a stock of {record.corpus_tokens:,} |
| Time | {last["seconds"] / 60:,.1f} minutes, on {record.hardware} |
| Bits per byte | {last["bits_per_byte"]:.3f}, on 128-token passages of {len(unread):,} texts by authors it never read |

It did not read paragraphs with a later date or term, nor the first {period.FRONT:.0%} and last {period.BACK:.1%} of a
long book, where editors put their additions. Its cutoff is only as good as the corpus's dates.
The tokenizer reads curly quotes as straight ones, and empty lines as one line break.

To make it again:

```sh
empty-chair pretrain --corpus FOLDER --until {request.until}{given} --out DIR
```
"""

"""A design that a corpus can fill, what it will cost, and whether its twins learnt anything."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.config.designs import Design, read_design, window_of
from helpers.corpus import catalogue
from helpers.corpus.books import read_books
from helpers.corpus.citations import writer
from helpers.corpus.cleaning import Anachronisms
from helpers.corpus.split import HELD_OUT, split
from helpers.errors import UserError
from helpers.figures.words import counted, interval, listed
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.project import supplied
from helpers.stats import intervals, placing
from helpers.stats.rates import equal_windows

TEMPLATE = "data/designs/gpt2.yml"
# Fewer steps than this teach an adapter next to nothing.
FEWEST_STEPS = 8
TOKENS_A_WORD = 1.35


def planned(
    corpus: Path, late: Anachronisms, windows: Sequence[str] = (), tokens: int | None = None
) -> tuple[Design, pd.DataFrame]:
    """The template, cut to the corpus, and the corpus's audit. Unless given, windows have equally many authors."""
    if not windows:
        books = pd.DataFrame(catalogue.about(book) | {"words": len(book.text.split())} for book in read_books(corpus))
        books = books[books.status == catalogue.KEPT] if len(books) else books
        if len(books) < 2 or books.year.nunique() < 2:
            raise UserError(
                f"Twins need texts of two years or more, and {corpus} has {counted(len(books), 'dated text')}."
            )
        for n_windows in (5, 4, 3, 2):
            windows = equal_windows(catalogue.as_sample(books), n_windows)
            with suppress(UserError):
                dated = books.assign(
                    window=[window_of(int(year), windows) for year in books.year], status=catalogue.KEPT
                )
                if _filled(dated, windows).held_out >= 3:
                    break
    books = catalogue.catalogue(read_books(corpus), windows, late)
    return _filled(books, windows, tokens), books


def _filled(books: pd.DataFrame, windows: Sequence[str], asked: int | None = None) -> Design:
    """A third of the thinnest window's authors are held out. A twin's test is about a quarter of its reading."""
    template, kept = read_design(str(supplied(TEMPLATE))).model_dump(), books[books.status == catalogue.KEPT]
    fewest = min(kept.author[kept.window == window].nunique() for window in windows)
    recipe, step = template["lora"], template["lora"]["block"] * template["lora"]["batch"]
    values = template | {"windows": list(windows), "collection_twins": 0}
    fault = ""
    for held_out in range(int(np.clip(fewest // 3, 1, template["held_out"])), 0, -1):
        for replicates in (3, 2):
            design = Design.checked(**values | {"held_out": held_out, "replicates": replicates})
            try:
                groups = split(books, design)
            except UserError as error:
                fault = str(error)
                continue
            read, tested = groups[~groups.group.isin(["", HELD_OUT])], (groups.group == HELD_OUT).sum()
            least = (read.words // recipe["block"]).groupby([read.window, read.group]).sum().min() * recipe["block"]
            tokens = int(min(least // step * step, recipe["tokens"]))
            if asked or tokens >= FEWEST_STEPS * step:
                tokens = asked or tokens
                passages = np.clip(tokens // (4 * TOKENS_A_WORD * tested * design.passage_words), 1, design.passages)
                chosen = {"lora": recipe | {"tokens": tokens}, "passages": int(passages)}
                return Design.checked(**design.model_dump() | chosen)
            fault = f"Some twin would have {least:,} words to read, where {FEWEST_STEPS * step:,} are the least."
    raise UserError(f"The corpus is too small for twins. {fault} `compare --corpus` needs no training.")


def describe(study: TwinStudy, books: pd.DataFrame, lab: Lab) -> str:
    """The plan, with a time that is reckoned from the speed of one matrix product on this machine."""
    from helpers.models.fast.training import training_speed
    from helpers.models.parallel import state

    design, operations, parts = study.design, 0.0, []
    tested = TOKENS_A_WORD * (books.group == HELD_OUT).sum() * design.passages * design.passage_words
    if design.lora:
        size = study.underneath.parameters or sum(each.numel() for each in lab.model(study.underneath).net.parameters())
        n = design.replicates * len(design.windows)
        read = design.lora.passes * design.lora.tokens * (1 + design.lora.depth)
        operations += 2 * size * (n + design.collection_twins) * (read + tested)
        parts.append(f"{design.replicates} on {design.base} in each, which read {design.lora.tokens:,} tokens")
    if design.scratch and design.scratch.replicates:
        plan, n = design.scratch.plan(0), design.scratch.replicates * len(design.windows)
        operations += 60 * n * (design.scratch.passes * design.scratch.tokens + tested / 3) / plan.tokens_in(1, 1)
        parts.append(f"{design.scratch.replicates} from scratch in each, which read {design.scratch.tokens:,} tokens")
    minutes = operations / training_speed(state().device) / 60
    return (
        f"The twins' windows are {listed(design.windows)}, with {listed(parts)}. In each window"
        f" {counted(design.held_out, 'author')} will be held out to test them. They should take roughly"
        f" {counted(max(round(float(f'{minutes:.2g}')), 1), 'minute')} here. Fewer --tokens take less."
    )


def verdict(study: TwinStudy) -> str:
    """Whether unread authors are better predicted by the twins of their own years than by the others."""
    books = placing.by_book(study.passages(study.main))
    found, placed = (
        intervals.mean(placing.home_advantage(books.assign(author=books.author.map(writer)))),
        placing.place(books),
    )
    learnt = found["estimate"] > 0 and found["p"] < intervals.ALPHA
    return (
        f"The twins {'learnt something' if learnt else 'cannot be shown to have learnt anything'} of their periods. On"
        f" unread authors, those of a text's own window are ahead of the others by {interval(pd.Series(found), 4)} bits"
        f" per byte. They place {placed.right.sum():,} of {counted(len(placed), 'text')} in the right one of"
        f" {len(study.design.windows)} windows."
    )

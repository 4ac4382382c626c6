"""A corpus rebuilt from the git repositories of Standard Ebooks or Project Gutenberg, each at a pinned commit."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from helpers.corpus import gutenberg, standard_ebooks
from helpers.errors import UserError
from helpers.files.spreadsheets import write_csv
from helpers.files.tables import read_table, refuse
from helpers.files.writing import atomic
from helpers.progress import progress

BOOKS = "data/corpus/books.csv"


def rebuild(listing: str | Path, out: Path) -> pd.DataFrame:
    """Write each listed book's text, and last the manifest. Texts already fetched are kept.

    Returns the list, with `same` false where it gives the start of a `sha256` that the text does not have.
    """
    books = read_table(listing, ["id", "title", "author", "year", "repository", "commit"]).map(str.strip)
    refuse(listing, ~books.id.str.fullmatch(r"\w[\w.-]*"), "an id may hold only letters, digits, dots and dashes")
    refuse(listing, books.id.duplicated(), "another book already has this id")
    refuse(listing, ~books.commit.str.fullmatch(r"[0-9a-f]{40}"), "the commit is not 40 hexadecimal digits")
    books["encoding"] = books.get("encoding", "")
    books["file"] = books.id + "." + books.commit.str[:12] + ".txt"
    manifest = out / "manifest.csv"
    if manifest.exists() and not set(read_table(manifest, ["file"]).file) <= set(books.file):
        raise UserError(f"{manifest} lists other books. Choose another --out.")
    for book in progress(list(books.itertuples()), "Fetching books"):
        if not (out / book.file).exists():
            with atomic(out / book.file) as scratch:
                scratch.write_bytes(_fetch(book).encode())
    write_csv(books[["file", "id", "title", "author", "year"]], manifest)
    hashes = [hashlib.sha256((out / file).read_bytes()).hexdigest() for file in books.file]
    return books.assign(same=list(map(str.startswith, hashes, books.get("sha256", [""] * len(books)))))


def _fetch(book: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:

        def git(*arguments: str) -> bytes:
            settings = os.environ | {"GIT_ALLOW_PROTOCOL": "https:file", "GIT_TERMINAL_PROMPT": "0"}
            done = subprocess.run(["git", "--git-dir", folder, *arguments], env=settings, capture_output=True)
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip().split("fatal: ")[-1].split("\n")[0]
                raise UserError(f"{book.title} could not be read from {book.repository}: {cause}")
            return done.stdout

        git("init", "--quiet", "--bare")
        git("remote", "add", "--", "origin", book.repository)
        git("fetch", "--quiet", "--depth=1", "--filter=blob:limit=1m", "origin", book.commit)  # leaves the cover art
        if path := getattr(book, "path", ""):
            return gutenberg.body_text(book.title, git("cat-file", "blob", f"{book.commit}:{path}"), book.encoding)
        try:
            return standard_ebooks.body_text(lambda name: git("cat-file", "blob", f"{book.commit}:src/epub/{name}"))
        except (ElementTree.ParseError, KeyError) as error:
            raise UserError(f"{book.repository} is not laid out as a Standard Ebook: {error}") from None

"""A novel's body in one typography, whichever collection prepared it."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from helpers.corpus import gutenberg, markup
from helpers.corpus.cleaning import PLAIN
from helpers.errors import UserError

FORMATS: dict[str, Callable[[str], list[str]]] = {
    "text": re.compile(r"\n\s*\n").split,
    "lines": str.splitlines,
    "markdown": markup.markdown,
    "html": markup.tagged,
    "tei": markup.tagged,
}
SUFFIXES = {".txt": "text", ".md": "markdown", ".html": "html", ".htm": "html", ".xhtml": "html", ".xml": "tei"}
GUTENBERG = re.compile(r"\*\*\* ?START OF|project gutenberg", re.IGNORECASE)
MARKS = {chr(mark): str(new or "") for mark, new in PLAIN.items()} | dict.fromkeys("–―⸺⸻", "—")
MARKS |= {"_": "", "*": "", "\ufeff": "", "\u2010": "-", "…": "...", "[oe]": "oe"}
NOTE = re.compile(r"\[[^][\n]*\]")  # notes, their numbers, captions, and editors' glosses
DASH = re.compile(r"(?:—|--| -(?= ))[-— ]*")
DOTS = re.compile(r"\.(?: ?\.){2,}")
NUMBER = r"(?:\d+|[IVXLC]+)\b"
HEADING = re.compile(rf"CHAPTER |(?i:chap(?:ter|\.)|book|part|vol(?:ume|\.)|letter) {NUMBER}|{NUMBER}(?:\.(?! ?\.)|$)")
HEADING_WORDS = 20


def format_of(path: str, text: str) -> str:
    """By the file's name. It is empty for a text to be read as Project Gutenberg's, between its start and end lines."""
    found = SUFFIXES.get(PurePosixPath(path).suffix.lower(), "")
    return "" if found == "text" and GUTENBERG.search(text) else found


def paragraphs(text: str, form: str) -> list[str]:
    """All of a file's paragraphs. A list's `first` and `last` count these, from 1."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return [line for part in FORMATS[form](text) if (line := " ".join(part.split()))]


def body_text(text: str, form: str, first: int, last: int | None) -> str:
    """From the first paragraph to the last, without headings, notes and Project Gutenberg's licence."""
    found = paragraphs(text, form)
    if max(first - 1, last or 0) > len(found):
        raise UserError(f"it has only {len(found):,} paragraphs, too few for its `first` or `last`")
    body = "\n\n".join(found[first - 1 : last])
    licensed = gutenberg.BODY.search(body)
    lines = plain(licensed[1] if licensed else body).split("\n\n")
    return "\n\n".join(line for line in lines if any(map(str.isalpha, line)) and not _is_heading(line))


def plain(text: str) -> str:
    """With straight quotes, one dash, one ellipsis, and no marks for italics or notes."""
    for old, new in MARKS.items():
        text = text.replace(old, new)
    parts = (" ".join(part.split()) for part in NOTE.sub("", text).split("\n\n"))
    return DASH.sub("—", DOTS.sub("...", "\n\n".join(filter(None, parts)))).replace(" —", "—")


def _is_heading(line: str) -> bool:
    shouted = line.startswith(('"', "'")) or line.endswith(('"', "'"))
    return line.count(" ") < HEADING_WORDS and bool(HEADING.match(line) or (line.isupper() and not shouted))

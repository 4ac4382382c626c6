"""What a site needs to work when it is opened from disk, where a browser neither fetches nor saves its other files."""

import base64
import json
import re
from pathlib import Path

from bs4 import BeautifulSoup
from markupsafe import Markup
from nbformat import writes

from helpers.publish.chapters import Chapter

SOURCE_LINK = re.compile(r'href="(?:\.\./)*_sources/([^"]+)"(?: target="_blank")?')


def embed_sources(html: Path, root: Path) -> None:
    """Make each link to a page's source save the file as it stands under `root`: a notebook ready to run."""

    def saved(link: re.Match[str]) -> str:
        source = html / "_sources" / link[1]
        if not source.is_file():
            return link[0]
        contents = base64.b64encode(source.read_bytes()).decode()
        return Markup('download="{}" href="data:application/octet-stream;base64,{}"').format(source.name, contents)

    for copy in (html / "_sources").rglob("*.ipynb"):  # on the page, a chapter's cells are not in running order
        chapter = Chapter(root / copy.relative_to(html / "_sources"))
        copy.write_bytes(chapter.path.read_bytes() if chapter.path.is_file() else writes(chapter.notebook).encode())
    for page in _pages(html):
        page.write_text(SOURCE_LINK.sub(saved, page.read_text(encoding="utf-8")), encoding="utf-8")


def embed_excerpts(html: Path) -> None:
    """Add the pages' prose to the search index, where `book.js` finds it."""
    texts = {}
    for page in _pages(html):
        if article := BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").find("article"):
            for part in article.select("style, script, svg, a[download]"):
                part.extract()
            texts[page.relative_to(html).as_posix()] = f'<div role="main">{article}</div>'
    with (html / "searchindex.js").open("a", encoding="utf-8") as index:
        index.write(f";window.PAGE_TEXTS = {json.dumps(texts)};")


def _pages(html: Path) -> list[Path]:
    return [page for page in sorted(html.rglob("*.html")) if not page.relative_to(html).parts[0].startswith("_")]

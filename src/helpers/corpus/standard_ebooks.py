"""The text of a Standard Ebook, from its source files."""

from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from helpers.errors import UserError

FOLDER = "src/epub/"
FILES = (f"{FOLDER}content.opf", f"{FOLDER}text/")
TYPE = "{http://www.idpf.org/2007/ops}type"
LEFT_OUT_TAGS = {"hgroup", "h1", "h2", "h3", "h4", "h5", "h6", "figure"}
LEFT_OUT_TYPES = {"epigraph", "noteref"}
DIVISIONS = {"body", "section", "article"}
PARAGRAPHS = {"p", "tr"}
LINE_BREAK = "\0"  # XML cannot hold this character
UNSEEN = dict.fromkeys(map(ord, "\u2060\ufeff\u00ad\u200a"))


def body_text(read: Callable[[str], bytes]) -> str:
    """The paragraphs of the body matter in reading order, without headings, epigraphs, figures and note numbers."""
    found: list[str] = []
    try:
        package = ElementTree.fromstring(read(f"{FOLDER}content.opf"))
        files = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}item")}
        for entry in package.iterfind(".//{*}itemref"):
            for body in ElementTree.fromstring(read(FOLDER + files[entry.get("idref")])).iterfind("{*}body"):
                if "bodymatter" in body.get(TYPE, "").split():
                    found += _paragraphs(body)
    except (ElementTree.ParseError, KeyError) as error:
        raise UserError(f"it is not laid out as a Standard Ebook ({error})") from None
    return "\n\n".join(filter(None, found))


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_read(element: ElementTree.Element) -> bool:
    return _tag(element) not in LEFT_OUT_TAGS and not LEFT_OUT_TYPES & set(element.get(TYPE, "").split())


def _paragraphs(element: ElementTree.Element) -> Iterator[str]:
    for child in filter(_is_read, element):
        if _tag(child) in PARAGRAPHS:
            lines = (" ".join(line.split()) for line in _words(child).translate(UNSEEN).split(LINE_BREAK))
            yield "\n".join(filter(None, lines))
        elif _tag(child) != "header" or _tag(element) not in DIVISIONS:  # a letter's header is part of the story
            yield from _paragraphs(child)


def _words(element: ElementTree.Element) -> str:
    inner = ((_words(child) if _is_read(child) else "") + (child.tail or "") for child in element)
    return LINE_BREAK if _tag(element) == "br" else (element.text or "") + "".join(inner)

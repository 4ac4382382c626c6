"""The paragraphs of an HTML, TEI or Markdown file."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

BLOCKS = {"p", "div", "section", "blockquote", "pre", "li", "tr", "hr", "lg", "quote", "sp", "item", "row"}
SPACES = {"br", "td", "th", "l", "lb", "cell"}
LEFT_OUT = {"head", "script", "style", "figure", "h1", "h2", "h3", "h4", "h5", "h6"}
LEFT_OUT |= {"teiheader", "front", "back", "note", "trailer", "epigraph", "fw"}


class _Reader(HTMLParser):
    """Builds no tree, because some collections never close a paragraph."""

    def __init__(self) -> None:
        super().__init__()
        self.found = [""]
        self.hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.found[-1] += data

    def _pass(self, tag: str, step: int) -> None:
        if tag in LEFT_OUT:
            self.hidden = max(0, self.hidden + step)
        elif tag in SPACES:
            self.handle_data(" ")
        elif tag in BLOCKS and not self.hidden:
            self.found.append("")


def tagged(text: str) -> list[str]:
    """From HTML or TEI, without what is marked as a heading, a note, a figure, or front or back matter."""
    reader = _Reader()
    reader.feed(text)
    reader.close()
    return reader.found


def markdown(text: str) -> list[str]:
    return tagged(MarkdownIt().render(text))

"""The text of a Project Gutenberg book, in the typography of the novels that the twins read."""

import re

from helpers.errors import UserError

BODY = re.compile(r"^\*\*\* ?START OF[^\n]*\n(.*?)^\*\*\* ?END OF", re.MULTILINE | re.DOTALL)


def body_text(title: str, data: bytes, encoding: str) -> str:
    """All between the start and end lines, with dashes for double hyphens, and without the marks for italics."""
    try:
        found = BODY.search(data.decode(encoding or "utf-8"))
    except (UnicodeDecodeError, LookupError):
        raise UserError(f"{title} cannot be read as {encoding or 'utf-8'}. Give its `encoding` in the list.") from None
    if found is None:
        raise UserError(f"{title} lacks Project Gutenberg's lines `*** START OF` and `*** END OF`.")
    return re.sub(r"-{2,}", "—", "\n".join(found[1].replace("_", "").splitlines())).strip()

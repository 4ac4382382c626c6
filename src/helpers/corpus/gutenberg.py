"""The text of a Project Gutenberg book, in the typography of the novels that the twins read."""

import re

from helpers.errors import UserError

BODY = re.compile(r"^\*\*\* ?START OF[^\n]*\n(.*?)^\*\*\* ?END OF", re.MULTILINE | re.DOTALL)


def body_text(text: str) -> str:
    """All between the start and end lines, with dashes for double hyphens, and without the marks for italics."""
    found = BODY.search(text)
    if found is None:
        raise UserError("it lacks Project Gutenberg's lines `*** START OF` and `*** END OF`. Give its `format`")
    return re.sub(r"-{2,}", "—", "\n".join(found[1].replace("_", "").splitlines())).strip()

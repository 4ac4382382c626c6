"""How an opening and an ending make one text."""

import re
import unicodedata

# No-break spaces become plain ones. Soft hyphens, byte-order marks and NULs go.
UNSEEN = str.maketrans("\u00a0\u202f", "  ", "\u00ad\ufeff\0")
QUOTE = "[\"'‘’“”«»‹›]"
# Scripts that put no space between words: Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese, with their marks.
UNSPACED = (
    "[\u0e00-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]"
)
# A letter or digit that shows a word to go on. In those scripts, and before Korean's particles, none does.
LETTER = rf"(?:(?!{UNSPACED}|[\uac00-\ud7af])[^\W_])"
LEANS_BACK = re.compile(
    rf"""\n | {UNSPACED}
    | [,;:!?)\]}}%…”،؛؟।] | \.(?!\d)      # a stop, but not the point of .45
    | {QUOTE}(?:\s|$|[,;:!?)]|\.(?!\.))   # a quotation mark that closes
    | (?:['’](?:s|d|t|m|ll|re|ve)|n['’]t)\b(?!['’]) # 's and n't, but not 'tis
    | -[^\W\d]                            # the rest of a hyphened word""",
    re.VERBOSE | re.IGNORECASE,
)
LEANS_ON = re.compile(
    rf"""(?:\n | {UNSPACED} | [(\[{{„¿¡]
    | (?:^|[\s(\[—])(?:["'‘“]+|[$£€])     # a quotation mark that opens, or a sum's sign
    | \S(?:—|--) | \w[-–/]                # a dash that is set close
    | (?:^|\s)(?:[cdjlmnst]|qu)['’]       # l'homme
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)


def joint(opening: str, ending: str) -> str:
    """One space, or nothing where a writer would put none."""
    broken_off = opening.endswith('—"') and opening.count('"') % 2 == 0  # the mark closes a speech
    leans_on = not broken_off and LEANS_ON.search(opening, max(0, len(opening) - 4))
    return "" if not opening or leans_on or LEANS_BACK.match(ending) else " "


def whole_words(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(rf"(?<!{LETTER})(?:{pattern})(?!{LETTER})", flags)


def mention(name: str, flags: int = 0) -> re.Pattern[str]:
    """A name as whole words, however its spaces and apostrophes are typed."""
    return whole_words(r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in name.split()), flags)


def clean(text: str) -> str:
    """In one Unicode spelling, with no space around it, and without what copying leaves unseen in it."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").translate(UNSEEN)).strip()


def clean_opening(text: str) -> str:
    """The same, but for line breaks at its end, after which the ending starts a line."""
    return clean(text) and clean(text) + "\n" * text[len(text.rstrip()) :].count("\n")


def clean_ending(text: str) -> str:
    return clean(text) and "\n" * text[: -len(text.lstrip())].count("\n") + clean(text)

"""Make text safe to show: nothing in it can drive a terminal or hide from a reader."""

import re

# No sequence may swallow a part of a tag, or a stray escape could disarm <private>.
_ESCAPE_SEQUENCE = re.compile(
    r"""
      (?:\x1b\[ | \x9b(?=[0-9])) (?:[<>][0-9])? [0-9:;=?]*+ [ -/]*+ (?:[@-~]|\Z)  # Colour, cursor.
    | \x1b[\]PX^_] [^\x07\x1b\x9c\n<]*+ (?:\x07|\x1b\\|\x9c|\x1b?\Z)              # Title, link.
    | \x1b(?:[()][0-9A-Z] | [78=Mc\\] | (?<=\?1l\x1b)>)                           # Charset, mode.
    """,
    re.VERBOSE,
)
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def printable(text: str) -> str:
    """Drop escape sequences, control characters, bidi overrides and Unicode tag characters."""
    if "\x1b" in text or "\x9b" in text:
        text = _ESCAPE_SEQUENCE.sub("", text)
    text = _UNSEEN.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def one_line(text: str, limit: int) -> str:
    """A printable line of at most `limit` characters, cut between words where there are any."""
    if limit <= 0:
        return ""
    window = 2 * limit + 16
    while len(line := " ".join(printable(text[:window]).split())) <= limit:
        if window >= len(text):
            return line
        window *= 4
    border = line.rfind(" ", 0, limit)
    # A border far from the end, as before a URL or in Chinese, would waste most of the line.
    end = border if border >= limit // 3 else limit - 1
    return line[:end].rstrip() + "…"

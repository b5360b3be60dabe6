"""Cutting text at the borders of its sentences."""

import re
from collections.abc import Iterator

PIECE_CHARS = 300
_SENTENCE = re.compile(
    r".+?(?:(?<!\d)[.!?](?=\s)[ \t]*|\d\.(?= [A-Z]) |[。！？]|\n\s*|$)", re.DOTALL
)


def pieces(text: str, size: int = PIECE_CHARS) -> list[str]:
    """Runs of whole sentences of about `size` characters."""
    found = [""]
    for sentence in sentences(text, size):
        last = found[-1]
        paragraph_ended = last.endswith("\n\n") and len(last) > size // 2
        if paragraph_ended or (len(last) + len(sentence) > size * 1.2 and len(last) > size // 3):
            found.append("")
        found[-1] += sentence
    if len(found) > 1 and len(found[-1]) < size // 4:
        found[-2:] = ["".join(found[-2:])]
    return [piece.strip() for piece in found if piece.strip()]


def sentences(text: str, size: int = PIECE_CHARS) -> Iterator[str]:
    for sentence in _SENTENCE.findall(text):
        at = 0
        while len(sentence) - at > size * 1.5:
            end = sentence.rfind(" ", at + size // 2, at + size) + 1 or at + size
            yield sentence[at:end]
            at = end
        yield sentence[at:]

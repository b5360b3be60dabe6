"""The frame around recalled text, which stored text can neither close nor imitate."""

import re

OPENING = "<afterword-memory>"
CLOSING = "</afterword-memory>"

_LOOKALIKE = re.compile(r"[<＜]([\s/\u200b-\u200f\u2060\ufeff]{0,20}afterword)", re.IGNORECASE)


def defuse(text: str) -> str:
    return _LOOKALIKE.sub(r"‹\1", text)


def strip_echo(text: str) -> str:
    """Remove frames of ours that a host or a model has repeated."""
    kept, *framed = text.split(f"{OPENING}\n")
    return kept + "".join(
        part.partition(CLOSING)[2] if CLOSING in part else f"{OPENING}\n{part}" for part in framed
    )

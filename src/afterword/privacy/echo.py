"""The frames around recalled text and rules, which stored text can neither close nor imitate."""

import re

OPENING = "<afterword-memory>"
CLOSING = "</afterword-memory>"
RULES_OPENING = "<afterword-rules>"
RULES_CLOSING = "</afterword-rules>"

_LOOKALIKE = re.compile(r"[<＜]([\s/\u200b-\u200f\u2060\ufeff]{0,20}afterword)", re.IGNORECASE)


def defuse(text: str) -> str:
    return _LOOKALIKE.sub(r"‹\1", text)


def strip_echo(text: str) -> str:
    """Remove frames of ours that a host or a model has repeated."""
    return _without(_without(text, OPENING, CLOSING), RULES_OPENING, RULES_CLOSING)


def _without(text: str, opening: str, closing: str) -> str:
    kept, *framed = text.split(f"{opening}\n")
    return kept + "".join(
        part.partition(closing)[2] if closing in part else f"{opening}\n{part}" for part in framed
    )

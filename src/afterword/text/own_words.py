"""The part of a prompt that the person wrote, as far as it can be told from what they pasted."""

import re

_HEAD_CHARS, _TAIL_CHARS = 800, 300  # In a long prompt, the middle is pasted.
_PASTED = re.compile(r"(?ms)```.*?(?:```|\Z)|^[ \t]*>[^\n]*")
_QUOTATION_MARKS = str.maketrans("‘’“”", "''\"\"")
GAP = "\n[…]\n"


def of(prompt: str) -> str:
    text = _PASTED.sub(GAP, prompt).strip()
    if len(text) <= _HEAD_CHARS + _TAIL_CHARS:
        return text
    return f"{text[:_HEAD_CHARS]}{GAP}{text[-_TAIL_CHARS:]}"


def locate(quotation: str, text: str) -> tuple[int, int] | None:
    """Its start and end. Case, white space and the shape of quotation marks may differ."""
    quoted = quotation.translate(_QUOTATION_MARKS).split()
    if not quoted:
        return None
    pattern = r"\s+".join(map(re.escape, quoted))
    found = re.search(pattern, text.translate(_QUOTATION_MARKS), re.IGNORECASE)
    return found.span() if found else None

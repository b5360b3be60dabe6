"""Remove what a person marked with <private> tags. The hook imports this, so it stays light."""

import re

MARKER = "[private]"

_CLOSE = r"<\s*+/\s*+private\s*+>"
_CLOSING_TAG = re.compile(_CLOSE, re.IGNORECASE)
# An opening tag is known by how it starts, so no attribute value can disguise one.
_TAG = re.compile(
    rf"(?P<close>{_CLOSE})|<\s*+private(?:\s*+>|\s++[\w:-]++\s*+=|(?P<doubtful>\s))",
    re.IGNORECASE,
)


def strip_private(text: str) -> str:
    """Replace each private span with a marker. A span that is never closed runs to the end."""
    last_close = max((tag.start() for tag in _CLOSING_TAG.finditer(text)), default=-1)
    kept: list[str] = []
    depth = resume = 0
    for tag in _TAG.finditer(text):
        if tag["close"]:
            if depth:
                depth -= 1
                resume = tag.end()
        # With nothing to close it, "ssh -i <private key>" is a placeholder and not a tag.
        elif not tag["doubtful"] or tag.start() < last_close:
            if not depth:
                kept += text[resume : tag.start()], MARKER
            depth += 1
    if not depth:
        kept.append(text[resume:])
    return "".join(kept)

"""Two things that Codex's hooks leave out and its live transcript has."""

import os
import re
from typing import NamedTuple

_HEAD_BYTES = 4096  # The vendor's prompt, which is long, comes after the fields that we read.
_TAIL_BYTES = 2**18, 2**22
_SCRIPTED = re.compile(rb'"originator": ?"codex_(?:exec|sdk)|"source": ?"exec"')
_INTERNAL = re.compile(rb'"subagent": ?"(?:review|compact|memory_consolidation)"')
_EXIT_CODE = re.compile(rb'"exit_code": ?(-?\d+)')


class Origin(NamedTuple):
    scripted: bool
    internal: bool


def origin(transcript: str) -> Origin:
    head = _read(transcript, _HEAD_BYTES).partition(b"\n")[0]
    return Origin(bool(_SCRIPTED.search(head)), bool(_INTERNAL.search(head)))


def exit_code(transcript: str, call: str) -> int | None:
    """Quotes inside JSON strings are escaped, so a command's output cannot imitate the field."""
    quoted = f'"{call}"'.encode(errors="replace")
    for size in _TAIL_BYTES:
        tail = _read(transcript, size, from_end=True)
        end = len(tail)
        while (at := tail.rfind(quoted, 0, end)) >= 0:
            if code := _EXIT_CODE.search(tail[at:].partition(b"\n")[0]):
                return int(code[1])
            end = at
        if len(tail) < size:
            break
    return None


def _read(path: str, size: int, *, from_end: bool = False) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb", buffering=0) as file:
            if from_end:
                file.seek(max(0, os.path.getsize(path) - size))
            return file.read(size) or b""
    except OSError:
        return b""

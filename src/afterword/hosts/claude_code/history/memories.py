"""Auto-memory: a folder of notes beside a project's transcripts, with MEMORY.md as its index."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from afterword.hosts.claude_code import HOST
from afterword.memory import Entity, NoteKind, Place
from afterword.protocol.imports import NOWHERE, Draft
from afterword.text import markdown
from afterword.transfer.sources import note_files, times
from afterword.transfer.sources.source import Source

_KINDS: dict[str, NoteKind] = {
    "user": "preference",
    "feedback": "preference",
    "project": "decision",
    "reference": "convention",
}
_POINTER = re.compile(r"(?:See )?\W*\[[^\]]*\]\([^):]*\.md\)")
_FIRST_ROWS = 50


def recognises(source: Source) -> bool:
    if not note_files.is_markdown(source):
        return False
    index = source.path.absolute().parts[-2:] == ("memory", "MEMORY.md")
    return index or bool(_project_folder(source.path))


def read(source: Source) -> Iterator[Draft]:
    fields, body = note_files.read(source)
    folder = _project_folder(source.path)
    place, name = (_place(folder), folder.name) if folder else (NOWHERE, "")
    time = times.dated(source, fields.get("modified"))
    if source.path.name == "MEMORY.md":
        for headings, text in markdown.blocks(body):
            if not _POINTER.match(text):
                text = ": ".join([*headings[1:], text])
                yield Draft(source=f"{HOST} {name}", text=text, time=time, place=place, host=HOST)
        return
    names = filter(None, [fields.get("name"), *note_files.links(body)])
    yield Draft(
        source=f"{HOST} {name}",
        slot=str(source.path.resolve()),
        text="\n\n".join(filter(None, [fields.get("name"), fields.get("description"), body])),
        time=time,
        place=place,
        kind=_KINDS.get(fields.get("type", ""), "lesson"),
        host=HOST,
        session=fields.get("originSessionId", ""),
        entities=tuple(map(Entity, names)),
    )


def _project_folder(note: Path) -> Path | None:
    """The folder above `memory`, which is named after the project's path."""
    above = (folder.parent for folder in note.absolute().parents if folder.name == "memory")
    return next((folder for folder in above if re.match(r"-|[A-Za-z]--", folder.name)), None)


@cache
def _place(folder: Path) -> Place:
    """The name cannot be reversed, but a transcript or this machine may have a path that fits."""
    name, begun = folder.name, ""
    for beside in sorted(folder.parent.glob(f"{name}*")):  # Those begun in subfolders too.
        for cwd in filter(None, map(_first_cwd, beside.glob("*.jsonl"))):
            if _slug(cwd[: len(name)]) == name and cwd[len(name) : len(name) + 1] in "/\\":
                return Place("", "", cwd[: len(name)])
            if beside == folder and not begun:
                begun = cwd
    if root := begun or next(_folders_called(name, "/"), ""):
        return Place("", "", root)
    return Place(f"name:{name}", "")


def _first_cwd(transcript: Path) -> str:
    with suppress(OSError):
        rows = islice(Source(transcript).rows(dict[str, Any]), _FIRST_ROWS)
        return next((row["cwd"] for row in rows if isinstance(row.get("cwd"), str)), "")
    return ""


def _folders_called(name: str, below: str) -> Iterator[str]:
    with suppress(OSError):
        for path in (os.path.join(below, entry) for entry in sorted(os.listdir(below))):
            if _slug(path) == name:
                yield path
            elif name.startswith(f"{_slug(path)}-"):
                yield from _folders_called(name, path)


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)

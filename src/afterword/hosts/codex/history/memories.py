"""The two files into which Codex consolidates its memories of all projects."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from afterword.hosts.codex import HOST
from afterword.memory import NoteKind, Place
from afterword.protocol.imports import Draft
from afterword.text import markdown
from afterword.transfer.sources import note_files, times
from afterword.transfer.sources.source import Source

FILES = "MEMORY.md", "memory_summary.md"

_GROUP = "Task Group:"
_OURS = re.compile(rf"^# {_GROUP}|\A\s*(?:v\d+\s+)?## User Profile", re.MULTILINE)
_KINDS: dict[str, NoteKind] = {
    "user profile": "preference",
    "user preferences": "preference",
    "general tips": "lesson",
    "reusable knowledge": "convention",
    "failures and how to do differently": "lesson",
}
_FOLDER = re.compile(r"^applies_to:.*?cwd=`?((?:/|[A-Za-z]:[\\/])[^;`\n]*)", re.MULTILINE)
_UPDATED = re.compile(r"updated_at=([\dT:.+Z-]+)")
_THREAD = re.compile(r"thread_id=([\w-]+)")
_TASK = re.compile(r" ?\[Task \d[^\]]*\]")


def recognises(source: Source) -> bool:
    """One of the files, or their folder, in which all else is Codex's working material."""
    if source.path.is_dir():
        return any(recognises(Source(source.path / name)) for name in FILES)
    return note_files.is_markdown(source) and bool(_OURS.search(Source(source.path).text()))


def read(source: Source) -> Iterator[Draft]:
    if source.path.is_dir():
        for file in (source.other(source.path / name) for name in FILES):
            yield from read(file) if recognises(file) else ()
        return
    blocks = markdown.blocks(note_files.read(source).body)
    for _, group in groupby(blocks, key=lambda block: block.headings[:1]):
        yield from _group(source, list(group))


def _group(source: Source, group: list[markdown.Block]) -> Iterator[Draft]:
    whole = "\n".join(block.text for block in group)
    folder = found[1].strip() if (found := _FOLDER.search(whole)) else ""
    threads = set(_THREAD.findall(whole))
    draft = Draft(
        source=f"{HOST} {folder}",
        text="",
        time=max(times.dated(source, when) for when in _UPDATED.findall(whole) or [None]),
        place=Place("", "", folder),
        personal=not folder,
        host=HOST,
        session=threads.pop() if len(threads) == 1 else "",
    )
    for block in group:
        kind = _KINDS.get(block.headings[-1].lower()) if block.headings else None
        if kind and "What's in Memory" not in block.headings:
            yield replace(draft, text=_TASK.sub("", block.text), kind=kind)

"""Markdown that `afterword export` wrote. It is made for reading, so only its notes come back."""

import re
from collections.abc import Iterator
from typing import get_args

from afterword.memory import PERSONAL, NoteKind, Place
from afterword.protocol.imports import NOWHERE, Draft
from afterword.transfer.sources import note_files, times
from afterword.transfer.sources.source import Source

_NOTE = re.compile(r'---\nid: "[0-9a-f]{32}"\nkind: "')
_SESSION = re.compile(r'---\ntime: "[^"]+"\nproject: ".*\n(?:.+\n)*---\n\n## .* UTC, turn ')
_START_CHARS = 4096


def recognises(source: Source) -> bool:
    if not note_files.is_markdown(source):
        return False
    start = source.text()[:_START_CHARS]
    return bool(_NOTE.match(start) or _SESSION.match(start))


def read(source: Source) -> Iterator[Draft]:
    fields, body = note_files.read(source)
    if "id" not in fields:
        source.skip("sessions exported as Markdown (turns come back from FILE.jsonl only)")
    elif fields.get("replaced_by"):
        source.skip("notes that were replaced")
    else:
        project = fields.get("project", "")
        yield Draft(
            source="markdown",
            original=fields["id"],
            text=body,
            time=times.dated(source, fields.get("time")),
            place=NOWHERE if project == PERSONAL else Place(project, ""),
            kind=next((k for k in get_args(NoteKind) if k == fields.get("kind")), "decision"),
            personal=project == PERSONAL,
            by="agent" if fields.get("by") == "agent" else "person",
        )

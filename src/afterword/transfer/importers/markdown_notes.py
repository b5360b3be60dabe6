"""Markdown notes, one a file, with the relations that basic-memory reads in them."""

import re
from collections.abc import Iterator

from afterword.memory import Entity, Fact, NoteKind
from afterword.privacy.printable import printable
from afterword.protocol.imports import Draft
from afterword.transfer.sources import note_files, times
from afterword.transfer.sources.source import Source

_RELATION = re.compile(
    r"""^[ \t]*[-*+] (?:"([^"\n]+)"|'([^'\n]+)'|([\w-]+)) \[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]"""
    r"(?: \(.*\))?[ \t]*$",
    re.MULTILINE,
)
_KINDS: tuple[NoteKind, ...] = "preference", "lesson", "convention"

recognises = note_files.is_markdown


def read(source: Source) -> Iterator[Draft]:
    fields, body = note_files.read(source)
    if fields.get("replaced_by"):
        source.skip("notes that were replaced")
        return
    title = fields.get("title") or fields.get("name") or printable(source.path.stem)
    facts = tuple(
        Fact(title, "".join(wording), target.strip())
        for *wording, target in _RELATION.findall(body)
    )
    headed = body.partition("\n")[0].lstrip("# ").strip() == title
    tags = fields.get("tags", "").strip("[]")
    parts = [
        "" if headed else title,
        fields.get("description"),
        body,
        f"Tags: {tags}" if tags else "",
    ]
    dates = (fields.get(name) for name in ("created", "date", "modified"))
    yield Draft(
        source="markdown",
        slot=printable(str(source.path.resolve())),
        text=body and "\n\n".join(filter(None, parts)),
        time=times.dated(source, next(filter(None, dates), None)),
        kind=next((kind for kind in _KINDS if kind == fields.get("type")), "decision"),
        by="person",
        entities=tuple(map(Entity, dict.fromkeys([title, *note_files.links(body)]))),
        facts=facts,
    )

"""claude-mem's database: its observations and its summaries of sessions."""

from collections.abc import Iterator
from typing import Any

from afterword.memory import Entity, NoteKind, Place
from afterword.protocol.imports import NOWHERE, Draft
from afterword.transfer.sources import database, times
from afterword.transfer.sources.source import Source, decode

_Row = dict[str, Any]

_KINDS: dict[object, NoteKind] = {"bugfix": "lesson", "discovery": "lesson"}
_SUMMARY = "request", "investigated", "learned", "completed", "next_steps", "notes"


def recognises(source: Source) -> bool:
    return database.has_columns(source, "observations", "project")


def read(source: Source) -> Iterator[Draft]:
    with database.opened(source) as db:
        sessions = {
            _session(row): row.get("content_session_id") or row.get("claude_session_id")
            for row in database.rows(db, "sdk_sessions")
        }
        for table, tell in (("observations", _observation), ("session_summaries", _summary)):
            for row in database.rows(db, table):
                project, session = str(row.get("project") or ""), _session(row)
                names = [*_list(row, "concepts"), *_list(row, "files_modified")]
                yield Draft(
                    source=f"claude-mem {project} {session}",
                    text="\n".join(filter(None, tell(row))),
                    time=times.dated(source, row.get("created_at_epoch") or row.get("created_at")),
                    # One database covers all projects, so an unknown one must stay apart.
                    place=Place(f"name:{project}", project) if project else NOWHERE,
                    kind=_KINDS.get(row.get("type"), "decision"),
                    session=str(session and (sessions.get(session) or session)),
                    entities=tuple(map(Entity, names)),
                )


def _session(row: _Row) -> str:
    """The column was renamed, and a half-migrated database has each name in some tables."""
    return str(row.get("memory_session_id") or row.get("sdk_session_id") or "")


def _observation(row: _Row) -> list[str]:
    prose = (str(row.get(name) or "") for name in ("title", "subtitle", "narrative", "text"))
    return [*dict.fromkeys(prose), *(f"- {fact}" for fact in _list(row, "facts"))]


def _summary(row: _Row) -> list[str]:
    return [f"{n.replace('_', ' ').capitalize()}: {row[n]}" for n in _SUMMARY if row.get(n)]


def _list(row: _Row, column: str) -> list[str]:
    """A JSON list in a string. Older rows may hold plain text instead."""
    text = str(row.get(column) or "[]")
    try:
        value = decode(text)
    except ValueError:
        return [text]
    if isinstance(value, list):
        return list(map(str, value))
    return [] if value is None else [text]

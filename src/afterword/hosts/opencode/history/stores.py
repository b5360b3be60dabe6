"""The three places that hold sessions."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from afterword.errors import AfterwordError
from afterword.hosts.opencode.history import sessions
from afterword.hosts.opencode.history.sessions import StoredSession
from afterword.hosts.opencode.messages import Info, Message, Part
from afterword.memory import Event
from afterword.transfer.sources import database
from afterword.transfer.sources.source import LONGEST_BYTES, Source, decode

T = TypeVar("T")


class _Whereabouts(Struct, rename={"session": "sessionID"}):
    session: str = ""
    path: dict[str, str] = {}  # Only the agent's messages have it.


def is_database(source: Source) -> bool:
    return database.has_columns(source, "part", "message_id", "data")


def read_database(source: Source) -> Iterator[Event]:
    """The file also holds accounts and credentials. Only these four tables are touched."""
    with database.opened(source) as db:
        worktrees = {row["id"]: row.get("worktree") for row in database.rows(db, "project")}
        found = False
        for row in database.rows(db, "session"):
            row |= {"parentID": row.get("parent_id"), "projectID": row.get("project_id")}
            row["permission"] = source.parse(row.get("permission") or "null")
            session = source.convert(
                row | {"worktree": worktrees.get(row["projectID"])}, StoredSession
            )
            if session:
                for event in _one_of_many(source, session, _stored(source, db, session.id)):
                    found = True
                    yield event
        if not found and next(database.rows(db, "session_message"), None):
            raise AfterwordError("Its messages are in a newer format; upgrade Afterword.")


def _stored(source: Source, db: sqlite3.Connection, session: str) -> Iterator[Message]:
    def parsed(id: str, data: str | None, kind: type[T]) -> Iterator[T]:
        source.pulse(0)
        try:
            fields = decode(data or "") | {"id": id}
        except (ValueError, TypeError, RecursionError):
            source.problem(f"Skipped {id}, which is not JSON or is too long.")
            return
        yield from filter(None, [source.convert(fields, kind)])

    columns = f"id, CASE WHEN length(data) <= {LONGEST_BYTES} THEN data END"
    messages = f"SELECT {columns} FROM message WHERE session_id = ? ORDER BY time_created, id"
    parts = f"SELECT {columns} FROM part WHERE message_id = ? ORDER BY id"
    for id, data in db.execute(messages, [session]):
        for info in parsed(id, data, Info):
            rows = db.execute(parts, [id])
            yield Message(info, [part for key, text in rows for part in parsed(key, text, Part)])


def is_storage(source: Source) -> bool:
    return all((source.path / name).is_dir() for name in ("session", "message", "part"))


def read_storage(source: Source) -> Iterator[Event]:
    """The ids in the paths count, not those inside the files."""

    def load(path: Path, kind: type[T], **ids: object) -> T | None:
        file = source.other(path)
        try:
            fields = file.first("", dict[str, Any])
        except OSError as error:
            file.problem(f"Cannot read it ({error.strerror}); check its permissions.")
            return None
        return file.convert(fields | {"id": path.stem} | ids, kind) if fields else None

    def each(folder: Path, kind: type[T]) -> Iterator[T]:
        return filter(None, (load(path, kind) for path in sorted(folder.glob("*.json"))))

    projects = {p["id"]: p for p in each(source.path / "project", dict[str, Any])}
    for path in sorted(source.path.glob("session/*/*.json")):
        project = path.parent.name
        worktree = projects.get(project, {}).get("worktree")
        if session := load(path, StoredSession, projectID=project, worktree=worktree):
            infos = each(source.path / "message" / session.id, Info)
            ordered = sorted(infos, key=lambda info: (info.time.created, info.id))
            messages = (Message(i, [*each(source.path / "part" / i.id, Part)]) for i in ordered)
            yield from _one_of_many(source, session, messages)


def _one_of_many(
    source: Source, session: StoredSession, messages: Iterator[Message]
) -> Iterator[Event]:
    try:
        yield from sessions.read(source, session, messages)
    except AfterwordError as error:
        source.problem(f"Session {session.id}: {error}")


def is_export(source: Source) -> bool:
    return not source.outline.isdisjoint(
        ["messages.item.info.role", "item.info.role", "info.directory"]
    )


def read_export(source: Source) -> Iterator[Event]:
    """With the session's details, or as the bare list that OpenCode's server gives."""
    bare = "item" in source.outline
    path = "item" if bare else "messages.item"
    if bare:
        located = (info for info in source.items("item.info", _Whereabouts) if info.path)
        info = next(located, _Whereabouts())
        session = StoredSession(info.session, directory=info.path.get("cwd", ""))
    else:
        session = source.first("info", StoredSession) or StoredSession()
    yield from sessions.read(source, session, source.items(path, Message))

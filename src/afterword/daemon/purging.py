"""Removing memories from every place that they have reached."""

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from afterword.capture import gaps
from afterword.capture.gaps import Gap
from afterword.errors import AfterwordError
from afterword.forgetting import retention, traces
from afterword.forgetting.traces import Target
from afterword.memory import Event
from afterword.recall.log import RECALL
from afterword.recall.session import SESSION
from afterword.vault import database, spool
from afterword.vault.records import Kind, Record

if TYPE_CHECKING:
    from afterword.daemon.core import Core

# Set with a purge and cleared after the rewrite, so that a crash in between only delays that.
_OWED = Kind("rewrite owed", bool)
_BATCH = 200


def purge(
    core: "Core",
    target: Target,
    gap: Gap | None = None,
    tombstones: Iterable[Record] = (),
    *,
    wipe: bool = True,
) -> None:
    """Forget for good. Tombstones, and the gap, keep late events and imports out.

    Without `wipe`, more is to come, and the caller will `finish` once for all of it.
    """
    vault = core.vault
    found = traces.find(vault, target)
    with core.index.transaction():
        ids = _newest_first(core, target.ids)
        sessions = {memory.session for memory in map(vault.memories.get, ids) if memory}
        if gap:
            gaps.add(vault, gap)
        vault.records.add(tombstones)  # Those from elsewhere keep their author.
        vault.records.bury([*ids, *found.records])
        core.indexer.derive(ids)
        vault.local.discard(found.rows)
        vault.local.put(_OWED, "", True)
    _leave_sessions(core, target.ids, sessions)
    spool.discard_unreadable(vault.paths)
    core.traffic.give_way()
    if not wipe:
        return
    try:
        finish(core)
    except Exception as error:
        if not (cause := database.explain(error, vault.paths.vault)):
            raise
        raise AfterwordError(f"Deleted, but not yet wiped from the disk. {cause}") from error
    finally:
        core.worker.wake(upkeep=True)  # For a recall that is still under way.


def finish(core: "Core") -> None:
    """Wipe what the file still holds of purged rows, if it may hold any."""
    vault = core.vault
    late = traces.of_buried(vault)
    with vault.db.alone():
        if vault.local.get(_OWED) is not None or late:
            vault.local.discard(late)
            vault.db.rewrite()
            vault.local.remove(_OWED, "")


def expire(core: "Core") -> None:
    """Apply the retention settings. No tombstone is needed: they also hold at the door."""
    vault = core.vault
    if not (parts := retention.expired(vault, core.settings)):
        return
    ids = {id for id, _ in parts}
    rows = traces.find(vault, Target(ids=frozenset(ids))).rows
    vault.local.discard(row for row in rows if row[0] == RECALL.name)
    for at in range(0, len(parts), _BATCH):
        with core.index.transaction():
            vault.records.drop_parts(batch := parts[at : at + _BATCH])
            core.indexer.derive(_newest_first(core, {id for id, _ in batch}))
        core.traffic.give_way()
    vault.db.scrub()


def _newest_first(core: "Core", ids: Iterable[str]) -> list[str]:
    """Removing a turn indexes the next one again, which is wasted if that goes too."""
    times = {id: memory.time for id in ids if (memory := core.vault.memories.get(id))}
    return sorted(ids, key=lambda id: times.get(id, math.inf), reverse=True)


def _leave_sessions(core: "Core", ids: Collection[str], sessions: set[str]) -> None:
    for stored in core.vault.local.all(SESSION).values():
        given = {*stored.shown, *stored.pointed}
        if stored.id not in sessions and given.isdisjoint(ids):
            continue
        event = Event(
            kind="end", host=stored.host, session=stored.id, agent=stored.agent, time=0, cwd=""
        )
        session = core.sessions.of(event)
        with core.sessions.lock:
            session.shown = {id: seen for id, seen in session.shown.items() if id not in ids}
            session.overruled = {id: r for id, r in session.overruled.items() if id not in ids}
            session.pointed = {id for id in session.pointed if id not in ids}
            session.last_prompt = ""
        core.sessions.save(session)

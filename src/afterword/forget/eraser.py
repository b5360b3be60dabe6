"""Removing memories from every place that they have reached."""

import math
from collections.abc import Iterable

from afterword.capture import gaps
from afterword.capture.gaps import Gap
from afterword.errors import AfterwordError
from afterword.forget import retention, targets, traces
from afterword.forget.traces import Target
from afterword.recall.log import RECALL
from afterword.search.index import Index
from afterword.search.indexer import Indexer
from afterword.settings import Settings
from afterword.system.traffic import Traffic
from afterword.system.work_queue import WorkQueue
from afterword.vault import database, spool
from afterword.vault.records import Kind, Record
from afterword.vault.store import Vault

# Set with a purge and cleared after the rewrite, so that a crash in between only delays that.
_OWED = Kind("rewrite owed", bool)
_BATCH = 200


class Eraser:
    def __init__(
        self, vault: Vault, index: Index, indexer: Indexer, traffic: Traffic, work: WorkQueue
    ) -> None:
        self._vault, self._index, self._indexer = vault, index, indexer
        self._traffic, self._work = traffic, work

    def purge(
        self,
        target: Target,
        gap: Gap | None = None,
        tombstones: Iterable[Record] = (),
        *,
        wipe: bool = True,
    ) -> None:
        """Forget for good. Tombstones, and the gap, keep late events and imports out.

        Without `wipe`, more is to come, and the caller will `finish` once for all of it.
        """
        vault = self._vault
        found = traces.find(vault, target)
        with self._index.transaction():
            ids = self._newest_first(target.ids)
            sessions = {memory.session for memory in map(vault.memories.get, ids) if memory}
            if gap:
                gaps.add(vault, gap)
            vault.records.add(tombstones)  # Those from elsewhere keep their author.
            vault.records.bury([*ids, *found.records])
            self._indexer.derive(ids)
            vault.local.discard(found.rows)
            vault.local.put(_OWED, "", True)
        vault.sessions.forget(target.ids, sessions)
        spool.discard_unreadable(vault.paths)
        self._traffic.give_way()
        if not wipe:
            return
        try:
            self.finish()
        except Exception as error:
            if not (cause := database.explain(error, vault.paths.vault)):
                raise
            raise AfterwordError(f"Deleted, but not yet wiped from the disk. {cause}") from error
        finally:
            self._work.wake(upkeep=True)  # For a recall that is still under way.

    def erase(self, ids: list[str]) -> None:
        """These memories, each note with all its versions."""
        self.purge(Target(ids=frozenset(targets.with_versions(self._vault, ids))))

    def finish(self) -> None:
        """Wipe what the file still holds of purged rows, if it may hold any."""
        vault = self._vault
        late = traces.of_buried(vault)
        with vault.db.alone():
            if vault.local.get(_OWED) is not None or late:
                vault.local.discard(late)
                vault.db.rewrite()
                vault.local.remove(_OWED, "")

    def expire(self, settings: Settings) -> None:
        """Apply the retention settings. No tombstone is needed, as intake refuses the expired."""
        vault = self._vault
        if not (parts := retention.expired(vault, settings)):
            return
        ids = {id for id, _ in parts}
        rows = traces.find(vault, Target(ids=frozenset(ids))).rows
        vault.local.discard(row for row in rows if row[0] == RECALL.name)
        for at in range(0, len(parts), _BATCH):
            with self._index.transaction():
                vault.records.drop_parts(batch := parts[at : at + _BATCH])
                self._indexer.derive(self._newest_first({id for id, _ in batch}))
            self._traffic.give_way()
        vault.db.scrub()

    def _newest_first(self, ids: Iterable[str]) -> list[str]:
        """Removing a turn indexes the next one again, which is wasted if that goes too."""
        times = {id: memory.time for id in ids if (memory := self._vault.memories.get(id))}
        return sorted(ids, key=lambda id: times.get(id, math.inf), reverse=True)

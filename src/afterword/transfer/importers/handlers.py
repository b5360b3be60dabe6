"""An import's batches, filed in steps so short that a hook does not notice them."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from afterword.memory import make_id
from afterword.privacy.gate import Gate
from afterword.protocol.imports import Filed, ImportBatch, MarkImported, WasImported
from afterword.search.indexer import Indexer
from afterword.settings import Settings
from afterword.system.traffic import Traffic
from afterword.system.work_queue import WorkQueue
from afterword.transfer.importers.batches import batches
from afterword.transfer.importers.filer import Filer
from afterword.vault.records import Kind
from afterword.vault.store import Vault

IMPORTED = Kind("imported file", str)

# benchmarks/importing.py
_STEP_ITEMS = 48
_MOST_AHEAD = 500  # Memories that wait to be indexed. While any do, no vectors are computed.
_LONGEST_WAIT_SECONDS = 60.0


class _RehearsedError(Exception):
    """Rolls a dry run's transaction back."""


class Importer:
    def __init__(
        self, vault: Vault, settings: Settings, indexer: Indexer, traffic: Traffic, work: WorkQueue
    ) -> None:
        self._vault, self._settings, self._indexer = vault, settings, indexer
        self._traffic, self._work = traffic, work

    def take(self, batch: ImportBatch, gate: Gate) -> list[Filed]:
        filer = Filer(
            self._vault,
            gate,
            self._settings,
            cwd=batch.cwd,
            into=batch.into,
            leave_out=batch.leave_out,
        )
        steps = [
            *(partial(filer.turns, events) for events in batches(batch.events, _STEP_ITEMS)),
            *(partial(filer.notes, drafts) for drafts in batches(batch.drafts, _STEP_ITEMS)),
        ]
        filed = []
        for step in steps:
            self._traffic.give_way()
            filed += self._rehearse(step) if batch.dry_run else step()
            self._work.wake(now=True)
        self._index(but=_MOST_AHEAD)
        return filed

    def finish(self) -> None:
        self._index(but=0)

    def was_imported(self, request: WasImported) -> bool:
        return self._vault.local.get(IMPORTED, request.file) == self._stamp(request.stamp)

    def mark_imported(self, request: MarkImported) -> None:
        with self._vault.db.transaction(durable=False):
            self._vault.local.put(IMPORTED, request.file, self._stamp(request.stamp))

    def _index(self, *, but: int) -> None:
        """Make all but so many memories searchable by words."""
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        waiting = "SELECT 1 FROM dirty LIMIT 1 OFFSET ?"
        while self._vault.db.value(waiting, but) and time.monotonic() < deadline:
            self._traffic.give_way()
            self._indexer.derive_some()
        self._work.wake()

    def _stamp(self, of_file: str) -> str:
        """Other settings may let in what these kept out."""
        return make_id(of_file, msgspec.json.encode(self._settings).decode())

    def _rehearse(self, step: Callable[[], list[Filed]]) -> list[Filed]:
        with suppress(_RehearsedError), self._vault.db.transaction(durable=False):
            filed = step()
            raise _RehearsedError
        return filed

"""An import's batches, filed in steps so short that a hook does not notice them."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from afterword.daemon.core import Core
from afterword.daemon.requests.call import Call, handler
from afterword.importers.batches import batches
from afterword.importers.filing import Filing
from afterword.memory import make_id
from afterword.protocol.importing import Filed, FinishImport, ImportBatch, MarkImported, WasImported
from afterword.vault.records import Kind

IMPORTED = Kind("imported file", str)

# benchmarks/importing.py
_STEP_ITEMS = 48
_MOST_AHEAD = 500  # Of the index. While it has words to catch up on, no vectors compete with us.
_LONGEST_WAIT_SECONDS = 60.0


class _RehearsedError(Exception):
    """Rolls a dry run's transaction back."""


@handler
def import_batch(call: Call, request: ImportBatch) -> list[Filed]:
    # Not `call.core`, which would wait for the model and index without giving way.
    with call.daemon.open() as core:
        filing = Filing(
            core.vault,
            core.gate,
            core.settings,
            cwd=request.cwd,
            into=request.into,
            leave_out=request.leave_out,
        )
        steps = [
            *(partial(filing.turns, events) for events in batches(request.events, _STEP_ITEMS)),
            *(partial(filing.notes, drafts) for drafts in batches(request.drafts, _STEP_ITEMS)),
        ]
        filed = []
        for step in steps:
            core.traffic.give_way()
            filed += _rehearse(core, step) if request.dry_run else step()
            core.worker.wake(now=True)
        _index(core, but=_MOST_AHEAD)
        return filed


@handler
def finish_import(call: Call, request: FinishImport) -> None:
    with call.daemon.open() as core:
        _index(core, but=0)


@handler
def was_imported(call: Call, request: WasImported) -> bool:
    with call.daemon.open() as core:
        return core.vault.local.get(IMPORTED, request.file) == _stamp(core, request.stamp)


@handler
def mark_imported(call: Call, request: MarkImported) -> None:
    with call.daemon.open() as core, core.vault.db.transaction(durable=False):
        core.vault.local.put(IMPORTED, request.file, _stamp(core, request.stamp))


def _index(core: Core, *, but: int) -> None:
    """Make all but so many memories searchable by words."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    waiting = "SELECT 1 FROM dirty LIMIT 1 OFFSET ?"
    while core.vault.db.value(waiting, but) and time.monotonic() < deadline:
        core.traffic.give_way()
        core.indexer.derive_some()
    core.worker.wake()


def _stamp(core: Core, of_file: str) -> str:
    """Other settings may let in what these kept out."""
    return make_id(of_file, msgspec.json.encode(core.settings).decode())


def _rehearse(core: Core, step: Callable[[], list[Filed]]) -> list[Filed]:
    with suppress(_RehearsedError), core.vault.db.transaction(durable=False):
        filed = step()
        raise _RehearsedError
    return filed

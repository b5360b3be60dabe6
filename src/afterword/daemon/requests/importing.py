"""An import's batches, filed in steps so short that a hook does not notice them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from afterword.daemon.core import Core
from afterword.daemon.requests.call import Call, handler
from afterword.importers.batches import batches
from afterword.importers.filing import Filing
from afterword.memory import make_id
from afterword.protocol.importing import Filed, ImportBatch, MarkImported, WasImported
from afterword.vault.records import Kind

IMPORTED = Kind("imported file", str)

_STEP_ITEMS = 16  # benchmarks/importing.py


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
        # Words now, so that the client is held to the index's pace. Vectors follow by themselves.
        while not request.dry_run and core.indexer.derive_some():
            core.traffic.give_way()
        core.worker.wake()
        return filed


@handler
def was_imported(call: Call, request: WasImported) -> bool:
    with call.daemon.open() as core:
        return core.vault.local.get(IMPORTED, request.file) == _stamp(core, request.stamp)


@handler
def mark_imported(call: Call, request: MarkImported) -> None:
    with call.daemon.open() as core, core.vault.db.transaction(durable=False):
        core.vault.local.put(IMPORTED, request.file, _stamp(core, request.stamp))


def _stamp(core: Core, of_file: str) -> str:
    """Other settings may let in what these kept out."""
    return make_id(of_file, msgspec.json.encode(core.settings).decode())


def _rehearse(core: Core, step: Callable[[], list[Filed]]) -> list[Filed]:
    with suppress(_RehearsedError), core.vault.db.transaction(durable=False):
        filed = step()
        raise _RehearsedError
    return filed

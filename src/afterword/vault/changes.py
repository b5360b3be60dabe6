"""Changing notes so that each change can be taken back.

The log names records and their earlier versions. It holds nobody's words.
"""

import os
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Memory, Note, Plain
from afterword.protocol.notes import Action
from afterword.vault import marks
from afterword.vault.marks import NOTE
from afterword.vault.records import Kind, Record
from afterword.vault.store import Vault

_KEPT, _KEPT_DAYS = 500, 90
_EMPTIED_BY_UNDO = "value", "joined_to", "rule"


class Written(Plain, frozen=True):
    kind: str
    id: str
    earlier: str = ""  # The version that counted before, if there was one.


class Change(Plain, frozen=True):
    action: Action
    project: str
    memories: tuple[str, ...]
    written: tuple[Written, ...]
    rows: tuple[tuple[str, str], ...] = ()  # The topics and keys of local values that it added.


CHANGE = Kind("change", Change)


def commit(
    vault: Vault,
    action: Action,
    project: str,
    records: Sequence[Record],
    about: Iterable[Memory] = (),
    *,
    rows: Iterable[tuple[str, str]] = (),
    run: str = "",
) -> None:
    """Store and log a change. Undo cancels a new mark by emptying its value.

    The changes that name one `run` are logged as one, under the action of the first.
    """
    with vault.db.transaction():
        key = run or os.urandom(8).hex()
        change = vault.local.get(CHANGE, key) or Change(action, project, (), ())
        known = {each.id for each in change.written}
        written = [Written(r.kind, r.id, _version(vault, r.id)) for r in records]
        vault.records.add(records)
        change = replace(
            change,
            memories=(*change.memories, *(memory.id for memory in about)),
            written=(*change.written, *(each for each in written if each.id not in known)),
            rows=(*change.rows, *rows),
        )
        vault.local.put(CHANGE, key, change)
        vault.local.trim(CHANGE, keep=_KEPT, days=_KEPT_DAYS)


def undo(vault: Vault, projects: Sequence[str]) -> tuple[Change, list[Note]]:
    """Take back the latest change. The notes that it added are for the caller to delete."""
    with vault.db.transaction():
        log = vault.local.all(CHANGE)
        ours = (key for key, change in log.items() if change.project in (*projects, PERSONAL))
        if not (key := next(ours, "")):
            raise AfterwordError("There is no change to take back in this project.")
        vault.local.remove(CHANGE, key)
        change = log[key]
        if not change.memories or not all(map(vault.records.buried, change.memories)):
            return change, _revert(vault, change)
    # Stop here, or an undo that is meant for a forget would take back an earlier change.
    raise AfterwordError(
        "The last change was to a memory that is now forgotten for good; "
        "run `afterword undo` again to take back the one before."
    )


def _revert(vault: Vault, change: Change) -> list[Note]:
    notes, removed = vault.records.latest(NOTE), []
    vault.local.discard(change.rows)
    for written in change.written:
        versions = {record.version: record for record in vault.records.versions(written.id)}
        if not versions or vault.records.buried(written.id):
            continue
        if written.earlier or written.kind != NOTE.name:
            record = versions.get(written.earlier) or [*versions.values()][-1]
            body = msgspec.json.decode(record.body)
            if not written.earlier:
                body |= {name: "" for name in _EMPTIED_BY_UNDO if name in body}
            vault.records.put(Kind(written.kind, dict), written.id, body)
        elif (note := notes[written.id]).replaces:
            vault.records.add([marks.record(vault, note.id, "replaced", note.replaces)])
        else:
            removed.append(note)
    return removed


def _version(vault: Vault, id: str) -> str:
    versions = vault.records.versions(id)
    return versions[-1].version if versions else ""

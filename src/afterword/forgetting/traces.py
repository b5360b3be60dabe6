"""What else in the vault speaks of memories that are being forgotten.

Bodies are searched without knowing their types, so that a new log or kind of record is covered
from its first day.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from afterword.capture.gaps import DISCRETION, GAP
from afterword.capture.intake import STARTS
from afterword.forgetting import finding
from afterword.memory import Plain
from afterword.notes.marks import MARK, NOTE
from afterword.privacy.printable import printable
from afterword.recall.log import RECALL
from afterword.recall.session import SESSION
from afterword.vault.projects import ALIAS
from afterword.vault.records import TOMBSTONE
from afterword.vault.store import Vault

# These hold nobody's words, and a chance match must not lift a pause or split a project.
_WORDLESS_KINDS = {TOMBSTONE, GAP.name, DISCRETION.name, ALIAS.name}
_WORDLESS_TOPICS = {SESSION.name, STARTS.name}
_ID = re.compile(r"[0-9a-f]{32}")


class Target(Plain, frozen=True, kw_only=True):
    """What is being forgotten."""

    ids: frozenset[str]
    text: str = ""
    session: str = ""
    projects: frozenset[str] = frozenset()  # Those that go as a whole.
    within: frozenset[str] | None = None  # The projects in which `text` and `session` count.


class Traces(NamedTuple):
    records: set[str]
    rows: list[tuple[str, str]]  # Topic and key.


def find(vault: Vault, target: Target) -> Traces:
    text, names = finding.fold(printable(target.text)), _orphaned_names(vault, target.ids)

    def tells(body: Any) -> bool:
        strings = set(_strings(body))
        if not target.ids.isdisjoint(strings):
            return True
        project = _field(body, "project")
        if project in target.projects:
            return True
        words = {finding.fold(string) for string in strings if not _ID.fullmatch(string)}
        if not names.isdisjoint(words):
            return True
        if project and target.within is not None and project not in target.within:
            return False
        if target.session and _field(body, "session") == target.session:
            return True
        return bool(text) and any(text in string for string in words)

    records = set()
    for record in vault.records.besides_turns():
        if record.kind == MARK.name:  # One of a note that stays may name a version that goes.
            if msgspec.json.decode(record.body, type=MARK.body).memory in target.ids:
                records.add(record.id)
        elif record.kind not in (NOTE.name, *_WORDLESS_KINDS):
            if tells(msgspec.json.decode(record.body)):
                records.add(record.id)

    quoting, rows = _following(vault, target.ids), []
    for topic, key, stored in vault.local.rows():
        if topic in _WORDLESS_TOPICS:
            continue
        body = msgspec.json.decode(stored)
        quotes = topic == RECALL.name and not quoting.isdisjoint(_strings(body))
        if quotes or key in target.ids or tells(body) or not records.isdisjoint(_strings(body)):
            rows.append((topic, key))
    return Traces(records - target.ids, rows)


def of_buried(vault: Vault) -> list[tuple[str, str]]:
    """Recalls that were under way during a forget, and so were logged after it."""
    return [
        (RECALL.name, key)
        for key, recall in vault.local.all(RECALL).items()
        if vault.records.any_buried(
            [recall.turn, *(verdict.id for verdict in (*recall.injected, *recall.passed_over))]
        )
    ]


def _following(vault: Vault, ids: frozenset[str]) -> set[str]:
    """The turns just after these, whose passages may quote them."""
    memories = filter(None, map(vault.memories.get, ids))
    after = (vault.memories.beside(memory, later=True) for memory in memories if memory.session)
    return {memory.id for memory in after if memory}


def _orphaned_names(vault: Vault, ids: frozenset[str]) -> set[str]:
    """Entities that no note will speak of any more."""
    going: set[str] = set()
    staying: set[str] = set()
    for note in vault.records.latest(NOTE).values():
        (going if note.id in ids else staying).update(map(finding.fold, finding.names(note)))
    return going - staying - {""}


def _field(body: Any, name: str) -> str:
    value = body.get(name) if isinstance(body, dict) else None
    return value if isinstance(value, str) else ""


def _strings(body: Any) -> Iterator[str]:
    if isinstance(body, str):
        yield body
        if body.startswith("{"):  # A log of changes holds whole records.
            try:
                yield from _strings(msgspec.json.decode(body))
            except (msgspec.DecodeError, RecursionError):
                return
    elif isinstance(body, dict | list):
        for value in body.values() if isinstance(body, dict) else body:
            yield from _strings(value)

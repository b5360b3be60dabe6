"""Bringing a memory and its passages in line with its records."""

import msgspec

from afterword.memory import Memory, Note
from afterword.search.index import Index
from afterword.vault import marks, turns
from afterword.vault.marks import MARK, NOTE
from afterword.vault.records import TURN
from afterword.vault.store import Vault


def derive(vault: Vault, index: Index, id: str) -> list[tuple[float, int]]:
    """Returns the time and number of each passage that now needs a vector."""
    vault.db.change("DELETE FROM dirty WHERE id = ?", id)
    records = vault.records.versions(id)
    kind = records[-1].kind if records else ""
    memory: Memory | None = None
    if kind == TURN:
        memory = turns.assemble(records)
    elif kind == NOTE.name:
        note = msgspec.json.decode(records[-1].body, type=Note)
        memory = msgspec.structs.replace(note, author=records[-1].author)
    elif kind == MARK.name:
        return _follow_mark(vault, index, msgspec.json.decode(records[-1].body, type=MARK.body))

    old = vault.memories.get(id)
    current = not (isinstance(memory, Note) and marks.replaced_by(vault, memory))
    wanted = []
    if memory:
        vault.memories.put(memory, current=current)
    else:
        vault.memories.remove(id)
    if memory and current:
        previous = vault.memories.beside(memory, later=False) if kind == TURN else None
        wanted = [(memory.time, n) for n in index.put(memory, previous)]
    else:
        index.remove(id)
    # The next turn's passages may quote this one, as "the second option" does.
    changed = memory or old
    if changed and changed.session and not isinstance(changed, Note) and memory != old:
        following = vault.memories.beside(changed, later=True)
        if following and not isinstance(following, Note):
            wanted += [
                (following.time, n)
                for n in index.put(following, vault.memories.beside(following, later=False))
            ]
    return wanted


def _follow_mark(vault: Vault, index: Index, mark: marks.Mark) -> list[tuple[float, int]]:
    if mark.name != "replaced":
        return []
    notes = vault.records.latest(NOTE).values()
    affected = [note.id for note in notes if mark.memory in (note.id, note.replaces)]
    return [passage for id in affected for passage in derive(vault, index, id)]

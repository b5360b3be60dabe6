"""Which turn each note came from."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from afterword.memory import Note
from afterword.notes.marks import NOTE
from afterword.vault.store import Vault

_known: WeakKeyDictionary[Vault, tuple[Mapping[str, Note], dict[str, list[Note]]]] = (
    WeakKeyDictionary()
)


def notes_by_turn(vault: Vault) -> Mapping[str, list[Note]]:
    notes = vault.records.latest(NOTE)
    if vault not in _known or _known[vault][0] is not notes:
        by_turn: dict[str, list[Note]] = {}
        for note in notes.values():
            by_turn.setdefault(note.turn, []).append(note)
        _known[vault] = notes, by_turn
    return _known[vault][1]

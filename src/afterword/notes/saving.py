"""Saving a note."""

from afterword.errors import AfterwordError
from afterword.memory import SHORT_ID, Note
from afterword.notes import marks
from afterword.notes.marks import NOTE
from afterword.vault.store import Vault


def save(vault: Vault, note: Note) -> None:
    records = [vault.records.new(NOTE, note.id, note)]
    if note.replaces:
        old = vault.records.latest(NOTE).get(note.replaces)
        if old is None:
            raise AfterwordError("Only a note can be replaced; mute or forget a turn instead.")
        if newer := marks.replaced_by(vault, old):
            raise AfterwordError(f"That note was replaced already; replace {newer[:SHORT_ID]}.")
        records.append(marks.record(vault, old.id, "replaced", note.id))
    vault.records.add(records)

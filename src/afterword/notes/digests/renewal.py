"""Replacing a project's digests with new ones, as one change."""

from collections.abc import Sequence

from msgspec.structs import replace

from afterword.memory import Note
from afterword.notes import notebook
from afterword.vault import changes, marks
from afterword.vault.marks import NOTE
from afterword.vault.records import Record
from afterword.vault.store import Vault


def renew(vault: Vault, projects: Sequence[str], digests: Sequence[Note]) -> list[Note]:
    """Returns the note that now stands for each. It is the old one where nothing has changed."""
    with vault.db.transaction():
        earlier = [n for n in marks.notes_of(vault, projects) if n.topic]
        earlier = [n for n in earlier if not marks.withdrawn(vault, n)]
        latest = {_subject(note): note for note in earlier}
        standing, new, records = list[Note](), list[Note](), list[Record]()
        for digest in digests:
            old = latest.get(_subject(digest))
            if old and old.text == digest.text and (note := _in_force(vault, old)):
                standing.append(note)
                continue
            if old and not marks.replaced_by(vault, old):
                digest = replace(digest, replaces=old.id)
                records += notebook.succession(vault, old, digest, edit=True)
            records.append(notebook.record(vault, digest))
            standing.append(digest)
            new.append(digest)
        # A digest whose package or file is gone is marked as replaced by the layout digest.
        heir = next((note for note in standing if note.topic == "layout"), standing[0])
        kept = {id for note in standing for id in (note.id, note.replaces)}
        gone = [n for n in earlier if n.id not in kept and not marks.replaced_by(vault, n)]
        records += [marks.record(vault, note.id, "replaced", heir.id) for note in gone]
        if records:
            changes.commit(vault, "index", projects[0], records, new)
        return standing


def _subject(digest: Note) -> tuple[str, str]:
    return digest.topic, digest.place.folder


def _in_force(vault: Vault, digest: Note) -> Note | None:
    """The digest, or somebody's correction of it, which holds until the repository changes."""
    if not (newer := marks.replaced_by(vault, digest)):
        return digest
    successor = vault.records.latest(NOTE).get(newer)
    return marks.history(vault, digest)[0] if successor and not successor.topic else None

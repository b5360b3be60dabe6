"""The notes that are about a file."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from afterword.memory import Note
from afterword.repo import mentions
from afterword.repo.checkout import Checkout
from afterword.vault import marks
from afterword.vault.marks import NOTE
from afterword.vault.store import Vault


def about(vault: Vault, checkout: Checkout, paths: Collection[str]) -> list[Note]:
    """Current ones, under whichever name they knew the file, the newest first."""
    projects = vault.projects.group(checkout.place.project)
    notes: Mapping[str, Note] = vault.records.latest(NOTE)
    found = (
        note
        for note in notes.values()
        if not note.topic and note.project in projects
        if (note.anchors or _unanchored(note.text, ())) and not marks.replaced_by(vault, note)
        if _is_about(note, checkout, paths)
    )
    return sorted(found, key=lambda note: -note.time)


def _is_about(note: Note, checkout: Checkout, paths: Collection[str]) -> bool:
    anchored = tuple(anchor.path for anchor in note.anchors)
    loose = _unanchored(note.text, anchored)
    if any(p in anchored or any(mentions.means(name, p) for name in loose) for p in paths):
        return True
    return any(checkout.name_now(note, anchor) in paths for anchor in note.anchors)


@lru_cache(maxsize=20_000)
def _unanchored(text: str, anchored: tuple[str, ...]) -> list[str]:
    """An imported note has no anchors, nor has one for a file that was yet to be written."""
    named = filter(mentions.has_suffix, mentions.paths(text))
    return [name for name in named if not any(mentions.means(name, path) for path in anchored)]

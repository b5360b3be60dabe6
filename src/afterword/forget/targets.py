"""Which memories a text, a session or a project stands for.

These read the records, which hold more than their memories show: superseded answers, commands
that worked, and earlier versions.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import msgspec

from afterword.memory import Event, Memory, Note
from afterword.privacy.printable import printable
from afterword.vault import marks
from afterword.vault.marks import NOTE
from afterword.vault.memories import Selection
from afterword.vault.records import TURN
from afterword.vault.store import Vault

Said = Event | Note

_SHORTEST_SENTENCE = 20  # "Done." is nobody's copy.
_SENTENCE_END = re.compile(r"[.!?:;](?:\s|$)|[\n。！？]")
_DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    TURN: msgspec.json.Decoder(Event),
    NOTE.name: msgspec.json.Decoder(Note),
}


def fold(text: str) -> str:
    """The form in which two texts are compared."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def holding(text: str) -> Callable[[Said], bool]:
    wanted = fold(printable(text))
    return lambda said: any(wanted in fold(words) for words in _words(said))


def everything(vault: Vault) -> Iterator[tuple[str, Said]]:
    """Each part of each turn and each version of each note, with its memory's id."""
    for _, record in vault.records.after():
        if decoder := _DECODERS.get(record.kind):
            yield record.id, decoder.decode(record.body)


def where(vault: Vault, test: Callable[[Said], bool]) -> dict[str, str]:
    """The ids, each with its project."""
    return {id: project_of(said) for id, said in everything(vault) if test(said)}


def project_of(said: Said) -> str:
    if isinstance(said, Note):
        return said.project
    assert said.place
    return said.place.project


def written_from(vault: Vault, ids: set[str]) -> set[str]:
    """The notes that `reflect` wrote from any of these turns."""
    notes = vault.records.latest(NOTE).values()
    return {note.id for note in notes if not ids.isdisjoint(note.sources)}


def with_versions(vault: Vault, ids: Iterable[str]) -> set[str]:
    """With the notes that `reflect` wrote from them, and with every version of each note."""
    found, notes = set(ids), vault.records.latest(NOTE)
    found |= written_from(vault, found)
    linked = {id for n in notes.values() if n.replaces for id in (n.id, n.replaces)}
    linked |= {
        id for n in notes.values() if (by := marks.replaced_by(vault, n)) for id in (n.id, by)
    }
    waiting = found & linked & notes.keys()
    while waiting:
        family = {note.id for note in marks.history(vault, notes[waiting.pop()])}
        found |= family
        waiting -= family
    return found


def copies(vault: Vault, ids: Collection[str], projects: list[str] | None) -> list[str]:
    """The other memories that share a sentence with one of these."""
    doomed = filter(None, map(vault.memories.get, ids))
    sentences = {sentence for memory in doomed for sentence in _sentences(memory)}
    if not sentences:
        return []
    others = vault.memories.each(Selection(projects=projects, replaced=True))
    return [m.id for m in others if m.id not in ids and not sentences.isdisjoint(_sentences(m))]


def _words(said: Said) -> Iterator[str]:
    """What somebody wrote. With the place too, a branch's name would match all its memories."""
    yield said.text
    for anchor in said.anchors:
        yield from (anchor.path, *anchor.symbols)
    if isinstance(said, Note):
        yield said.topic
        yield from (name for entity in said.entities for name in (entity.name, *entity.aliases))
        yield from (f"{fact.subject} {fact.predicate} {fact.object}" for fact in said.facts)
    else:
        yield from (said.output, *said.files)


def _sentences(memory: Memory) -> Iterator[str]:
    sentences = (piece.strip() for piece in _SENTENCE_END.split(fold(memory.text)))
    return (sentence for sentence in sentences if len(sentence) >= _SHORTEST_SENTENCE)

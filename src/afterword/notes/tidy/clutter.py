"""Finding what looks out of order. These are suspicions: nothing here changes a note."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, SHORT_ID, Note, Plain, make_id
from afterword.notes.graph import facts
from afterword.notes.graph.entities import Entities
from afterword.notes.similarity import Likeness
from afterword.notes.tidy.repeats import Repeat, Repeats
from afterword.protocol.graph import Node
from afterword.protocol.tidy import Lookalike
from afterword.search.index import Index
from afterword.text import comparison
from afterword.vault import changes, marks
from afterword.vault.records import Kind
from afterword.vault.store import Vault

_SPELLING = 0.85


class Dismissal(Plain, frozen=True):
    value: str = ""  # The finding's key, which is a hash.


DISMISSAL = Kind("dismissal", Dismissal)


class Untidy(NamedTuple):
    """Each by its key, the newest first."""

    duplicates: dict[str, tuple[Note, Note]]
    conflicts: dict[str, tuple[Note, Note]]
    entities: dict[str, Lookalike]
    unlinked: dict[str, Note]
    repeated: dict[str, Repeat]


def find(
    vault: Vault, index: Index, repeats: Repeats, projects: Sequence[str], entities: Entities
) -> Untidy:
    notes = [note for note in marks.current(vault, projects) if not note.topic]
    found = Untidy({}, {}, {}, {}, {})
    for pair in _contradicted(vault, entities):
        found.conflicts[_key(*(note.id for note in pair))] = pair
    likeness = Likeness(index, notes)
    for at, note in reversed([*enumerate(notes)]):
        for older in likeness.close_before(at):
            if (key := _key(older.id, note.id)) not in found.conflicts:
                same = comparison.agree(older.text, note.text)
                (found.duplicates if same else found.conflicts)[key] = older, note
        if not note.entities and not note.facts:
            found.unlinked[_key(note.id)] = note
    found.entities.update((each.key, each) for each in _lookalikes(entities))
    found.repeated.update((_key(*each.claim), each) for each in repeats.find(projects))
    for dismissal in vault.records.latest(DISMISSAL).values():
        for findings in found:
            findings.pop(dismissal.value, None)
    return found


def dismiss(
    vault: Vault, index: Index, repeats: Repeats, projects: Sequence[str], key: str
) -> None:
    seen = [*projects, PERSONAL]
    if not any(
        key in findings for findings in find(vault, index, repeats, seen, Entities(vault, seen))
    ):
        raise AfterwordError("No finding has that key; take one from `afterword tidy`.")
    record = vault.records.new(DISMISSAL, make_id("dismissal", key), Dismissal(key))
    changes.commit(vault, "dismiss", projects[0], [record])


def mentions(note: Note, entities: Entities) -> tuple[str, ...]:
    return tuple(
        node.name
        for node in entities.nodes.values()
        if any(comparison.names(note.text, name) for name in (node.name, *node.aliases))
    )


def _contradicted(vault: Vault, entities: Entities) -> Iterator[tuple[Note, Note]]:
    """A current note that still states what another one has ended."""
    for span in facts.timeline(vault, entities):
        if span.ended_by and span.ended_by != span.note:
            older, newer = sorted((span.note, span.ended_by), key=lambda note: note.time)
            if not marks.replaced_by(vault, older) and not marks.replaced_by(vault, newer):
                yield older, newer


def _lookalikes(entities: Entities) -> Iterator[Lookalike]:
    by_start = defaultdict(list)
    for root, node in entities.nodes.items():
        by_start[_letters(node.name)[:2]].append(root)
    for roots in by_start.values():
        # A manifest's names are exact, so entities that only digests name are never duplicates.
        by_hand = {r for r in roots if any(not n.topic for n in entities.about[r].values())}
        for pair in combinations(roots, 2):
            nodes = (entities.nodes[root] for root in pair)
            lesser, greater = sorted(nodes, key=lambda node: (node.notes, len(node.name)))
            if by_hand.intersection(pair) and _alike(lesser, greater):
                yield Lookalike(_key(*pair), lesser.name, greater.name)


def _alike(one: Node, other: Node) -> bool:
    short, long = sorted((_letters(one.name), _letters(other.name)), key=len)
    if short == long:
        return True
    kinds = {one.kind, other.kind} - {""}
    if len(kinds) > 1 or re.findall(r"\d", short) != re.findall(r"\d", long):
        return False
    first_words = {_letters(re.split(r"[ .]", node.name)[0]) for node in (one, other)}
    return first_words == {short} or SequenceMatcher(None, short, long).ratio() >= _SPELLING


def _letters(name: str) -> str:
    return re.sub(r"[\s._/-]", "", name.casefold())


def _key(*parts: str) -> str:
    return make_id("finding", *sorted(parts))[:SHORT_ID]

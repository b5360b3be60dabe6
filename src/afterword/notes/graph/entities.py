"""Which names mean one entity. It follows from the notes, so forgetting one takes its names too."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Entity, Note, Plain, make_id
from afterword.protocol.graph import Node
from afterword.vault import changes, marks
from afterword.vault.records import Kind
from afterword.vault.store import Vault


class Merge(Plain, frozen=True):
    """It holds keys, not names, since it outlives the notes that had them."""

    project: str
    entity: str
    value: str = ""  # The entity that it became a part of.


MERGE = Kind("merge", Merge)


def key(name: str) -> str:
    return make_id("entity", " ".join(unicodedata.normalize("NFKC", name).casefold().split()))


def named_in(note: Note) -> Iterator[Entity]:
    yield from note.entities
    yield from (Entity(name) for fact in note.facts for name in (fact.subject, fact.object))


class Entities:
    """Those that the notes of some projects name, history included."""

    def __init__(self, vault: Vault, projects: Sequence[str]) -> None:
        linked = (note for note in marks.notes_of(vault, projects) if note.entities or note.facts)
        self.notes = [note for note in linked if not marks.withdrawn(vault, note)]
        named = [(note, entity) for note in self.notes for entity in named_in(note)]
        self._keys = {n: key(n) for _, e in named for n in (e.name, *e.aliases)}
        self._joined: dict[str, str] = {}
        known = set(self._keys.values())
        for merge in vault.records.latest(MERGE).values():
            if merge.project in projects and {merge.entity, merge.value} <= known:
                self._join(merge.entity, merge.value)
        self._join_aliases([entity for _, entity in named])

        current = {note.id for note in self.notes if not marks.replaced_by(vault, note)}
        self.about: dict[str, dict[str, Note]] = defaultdict(dict)  # Current notes, oldest first.
        mentions: dict[str, list[Entity]] = defaultdict(list)
        for note, entity in named:
            mentions[root := self.root(entity.name)].append(entity)
            if note.id in current:
                self.about[root][note.id] = note
        self.nodes = {root: self._node(root, each) for root, each in mentions.items()}

    def root(self, name: str) -> str:
        """The key of the entity that goes by this name."""
        return self._follow(self._keys.get(name) or key(name))

    def _follow(self, at: str) -> str:
        while at in self._joined:
            at = self._joined[at]
        return at

    def _join(self, entity: str, into: str) -> None:
        if (entity := self._follow(entity)) != (into := self._follow(into)):
            self._joined[entity] = into

    def _join_aliases(self, entities: list[Entity]) -> None:
        owners: dict[str, list[str]] = defaultdict(list)
        for entity in entities:
            for alias in entity.aliases:
                owners[self._keys[alias]].append(entity.name)
        for alias, names in owners.items():
            # Two people who are both called Sam are still two people.
            if len(roots := {self.root(name) for name in names} - {self._follow(alias)}) == 1:
                self._join(alias, roots.pop())

    def _node(self, root: str, mentions: list[Entity]) -> Node:
        spellings: dict[str, str] = {}
        for name in (name for entity in mentions for name in (entity.name, *entity.aliases)):
            spellings.setdefault(self._keys[name], name)
        kind = next((entity.kind for entity in reversed(mentions) if entity.kind), "")
        name = spellings.pop(root, mentions[0].name)
        return Node(name, kind, tuple(spellings.values()), len(self.about[root]))


def merge(vault: Vault, scopes: Sequence[str], name: str, into: str) -> None:
    with vault.db.transaction():
        entities = Entities(vault, scopes)
        source, target = entities.root(name), entities.root(into)
        if source == target:
            raise AfterwordError("Those names mean one entity already; give two different ones.")
        for root, which in ((source, "first"), (target, "second")):
            if root not in entities.nodes:
                raise AfterwordError(
                    f"No note names the {which} entity; spell it as its note does, "
                    "or link a note to it first."
                )
        notes = [*entities.about[source].values(), *entities.about[target].values()]
        project = PERSONAL if notes and all(note.personal for note in notes) else scopes[0]
        id = make_id("merge", project, source)
        record = vault.records.new(MERGE, id, Merge(project, source, target))
        changes.commit(vault, "merge", project, [record])

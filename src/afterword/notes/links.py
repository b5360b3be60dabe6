"""A note's links: the entities that it is about, and the facts that it states."""

from collections.abc import Iterable

from msgspec.structs import replace

from afterword.memory import Entity, Fact, Note
from afterword.text import comparison


def added(note: Note, entities: Iterable[Entity], facts: Iterable[Fact]) -> Note:
    """Stating a fact again changes only the dates that are given."""
    named: dict[str, Entity] = {}
    for entity in (*note.entities, *entities):
        known = named.setdefault(entity.name.casefold(), entity)
        aliases = tuple(dict.fromkeys(known.aliases + entity.aliases))
        named[entity.name.casefold()] = Entity(known.name, entity.kind or known.kind, aliases)
    stated = list(note.facts)
    for fact in facts:
        at = next((at for at, known in enumerate(stated) if _restates(fact, known)), None)
        if at is None:
            stated.append(fact)
        else:
            since, until = fact.since or stated[at].since, fact.until or stated[at].until
            stated[at] = replace(stated[at], since=since, until=until)
    return replace(note, entities=tuple(named.values()), facts=tuple(stated))


def surviving(note: Note, text: str) -> tuple[tuple[Entity, ...], tuple[Fact, ...]]:
    """The links that an edit of the text leaves standing."""

    def kept(*names: str) -> bool:
        return all(
            comparison.names(text, name) for name in names if comparison.names(note.text, name)
        )

    turned = comparison.negated(text) != comparison.negated(note.text)
    return (
        tuple(entity for entity in note.entities if kept(entity.name)),
        tuple(fact for fact in note.facts if not turned and kept(fact.subject, fact.object)),
    )


def _restates(fact: Fact, known: Fact) -> bool:
    ends = (
        (f.subject.casefold(), f.predicate.casefold(), f.object.casefold()) for f in (fact, known)
    )
    # Something can be true twice, with a break in between.
    apart = any(
        a.until and b.since and a.until <= b.since for a, b in ((fact, known), (known, fact))
    )
    return len(set(ends)) == 1 and not apart

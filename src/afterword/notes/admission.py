"""What a note may hold: the Gate's rules and the limits, for its text, entities and facts."""

from collections.abc import Sequence, Sized
from datetime import UTC, datetime

from afterword import limits
from afterword.errors import AfterwordError
from afterword.memory import Entity, Fact
from afterword.privacy import private
from afterword.privacy.echo import strip_echo
from afterword.privacy.gate import Gate
from afterword.protocol.notes import Statement
from afterword.text import dates

MOST_LINKS = 50  # Entities, facts, or aliases of one entity, in one request.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1900, 2200))


def text(gate: Gate, given: str, what: str = "note", limit: int = limits.NOTE_CHARS) -> str:
    limits.require(what, given, limit)
    admitted = gate.admit(what, strip_echo(given)).strip()
    if not admitted.replace(private.MARKER, "").strip(" \t\n.,;:"):
        raise AfterwordError(
            f"The {what} is empty without its private and recalled parts; give it some other text."
        )
    return admitted


def entities(gate: Gate, given: Sequence[Entity]) -> tuple[Entity, ...]:
    _count("entities", given)
    return tuple(_entity(gate, entity) for entity in given)


def facts(gate: Gate, given: Sequence[Statement]) -> tuple[Fact, ...]:
    _count("facts", given)
    return tuple(_fact(gate, statement) for statement in given)


def moment(written: str, *, end: bool = False) -> float:
    if not _EARLIEST <= (read := dates.moment(written, end=end)) < _LATEST:
        raise AfterwordError("That date is out of range; give one from 1900 to 2199.")
    return read


def _entity(gate: Gate, given: Entity) -> Entity:
    _count("aliases", given.aliases)
    entity = Entity(
        _name(gate, given.name, "entity's name"),
        given.kind.strip() and _name(gate, given.kind, "entity's kind").lower(),
        tuple(_name(gate, alias, "alias") for alias in given.aliases),
    )
    # A name can be what gives a secret away, as "password" does for the word after it.
    for alias in entity.aliases:
        gate.admit("entity", f"{entity.name} is {alias}")
    gate.admit("entity", f"{entity.kind} is {entity.name}")
    return entity


def _fact(gate: Gate, given: Statement) -> Fact:
    fact = Fact(
        _name(gate, given.subject, "fact's subject"),
        _name(gate, given.predicate.replace("_", " "), "fact's predicate"),
        _name(gate, given.object, "fact's object"),
        moment(given.since) if given.since else None,
        moment(given.until) if given.until else None,
    )
    for verb in ("", " is"):
        gate.admit("fact", f"{fact.subject} {fact.predicate}{verb} {fact.object}")
    if fact.since is not None and fact.until is not None and fact.until <= fact.since:
        raise AfterwordError("A fact must end after it begins; correct `since` or `until`.")
    return fact


def _name(gate: Gate, given: str, what: str) -> str:
    return " ".join(text(gate, given, what, limits.NAME_CHARS).split())


def _count(what: str, given: Sized) -> None:
    if len(given) > MOST_LINKS:
        raise AfterwordError(f"The limit is {MOST_LINKS} {what}; spread them over several notes.")

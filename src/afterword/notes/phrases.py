"""Entities and facts in words, for a person or a model to read."""

from datetime import date, datetime

from afterword.memory import Entity, Fact
from afterword.protocol.graph import Edge, Node


def entity(named: Entity | Node) -> str:
    aliases = f"also {', '.join(named.aliases)}" * bool(named.aliases)
    details = "; ".join(filter(None, [named.kind, aliases]))
    return f"{named.name} ({details})" if details else named.name


def fact(stated: Fact | Edge) -> str:
    moments = {"since": stated.since, "until": stated.until}
    dates = [f"{word} {_day(moment)}" for word, moment in moments.items() if moment is not None]
    return ", ".join([f"{stated.subject} {stated.predicate} {stated.object}", *dates])


def _day(moment: float | datetime) -> date:
    return (
        moment.astimezone().date() if isinstance(moment, datetime) else date.fromtimestamp(moment)
    )

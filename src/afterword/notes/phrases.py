"""Entities, facts and turns in words, for a person or a model to read."""

from datetime import date, datetime

from afterword.memory import Entity, Fact, Turn, describe
from afterword.protocol.graph import Edge, Node


def entity(named: Entity | Node) -> str:
    aliases = f"also {', '.join(named.aliases)}" * bool(named.aliases)
    details = "; ".join(filter(None, [named.kind, aliases]))
    return f"{named.name} ({details})" if details else named.name


def fact(stated: Fact | Edge) -> str:
    moments = {"since": stated.since, "until": stated.until}
    dates = [f"{word} {_day(moment)}" for word, moment in moments.items() if moment is not None]
    return ", ".join([f"{stated.subject} {stated.predicate} {stated.object}", *dates])


def parts(turn: Turn) -> list[tuple[str, str]]:
    """Each with its title. Some are empty."""
    return [
        ("Prompt", turn.prompt),
        ("Answer", turn.answer or "(interrupted)" * turn.interrupted),
        *(("Sub-agent", finding) for finding in turn.findings),
        *(("Command", describe(outcome)) for outcome in turn.outcomes),
        ("Plan", turn.plan),
        ("Files changed", "\n".join(turn.files)),
    ]


def _day(moment: float | datetime) -> date:
    return (
        moment.astimezone().date() if isinstance(moment, datetime) else date.fromtimestamp(moment)
    )

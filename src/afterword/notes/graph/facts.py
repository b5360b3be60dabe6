"""When each fact was true, as the notes add up."""

import math
from collections import defaultdict
from dataclasses import dataclass

from afterword.memory import Fact, Note
from afterword.notes.graph import predicates
from afterword.notes.graph.entities import Entities
from afterword.vault import marks
from afterword.vault.marks import NOTE
from afterword.vault.store import Vault


@dataclass
class Span:
    """One stretch of time in which a fact held."""

    fact: Fact
    note: Note
    since: float  # Infinite where it is not known, as is the next.
    until: float
    ended_by: Note | None = None  # The note that gave its role to another.


def timeline(vault: Vault, entities: Entities) -> list[Span]:
    """Earliest first."""
    # By relation and one end, then by the other end.
    slots: dict[tuple[predicates.Relation, str], dict[str, list[Span]]] = defaultdict(dict)
    for note in entities.notes:
        successor = vault.records.latest(NOTE).get(marks.replaced_by(vault, note))
        for fact in note.facts:
            relation = predicates.relation(fact.predicate)
            ends = [entities.root(fact.subject), entities.root(fact.object)]
            thing, holder = reversed(ends) if relation.reversed else ends
            slot = slots[relation._replace(reversed=False), thing]
            _state(slot.setdefault(holder, []), _span(fact, note, successor))
    found: list[Span] = []
    for (relation, _), holders in slots.items():
        if relation.exclusive and len(holders) > 1:
            _take_turns([(holder, span) for holder, spans in holders.items() for span in spans])
        found += [span for spans in holders.values() for span in _joined(spans)]
    return sorted(found, key=lambda span: span.since)


def _span(fact: Fact, note: Note, successor: Note | None) -> Span:
    until = math.inf if fact.until is None else fact.until
    since = fact.since if fact.since is not None else note.time if note.time < until else -math.inf
    return Span(fact, note, since, min(until, successor.time if successor else math.inf))


def _state(spans: list[Span], new: Span) -> None:
    """Add a statement to the earlier ones of the same fact, which its dates may correct."""
    if new.fact.since is not None:
        spans[:] = [span for span in spans if span.note.id != new.note.replaces]
    if (end := new.fact.until) is not None:
        for span in spans:
            if span.since >= end and span.fact.since is None and new.fact.since is None:
                span.since = -math.inf  # It was over before anybody noted it.
            if new.since < span.until and span.since < end:
                span.until = min(span.until, end)
                if new.fact.since is None:
                    new.since = max(new.since, span.since)
    spans.append(new)


def _take_turns(held: list[tuple[str, Span]]) -> None:
    """End each holder's span where another's begins. Those that one note names hold it together."""
    for holder, span in held:
        rivals = [other for who, other in held if who != holder]
        for rival in rivals:
            # "Sam has led it since March" overrules an earlier "Dana leads it", noted in April.
            overruled = span.fact.since is None and rival.note.time > span.note.time
            if overruled and rival.fact.until is None and rival.since < span.since < span.until:
                span.since = -math.inf
    for holder, span in held:
        for who, rival in held:
            follows = (rival.since, rival.note.time) > (span.since, span.note.time)
            if who != holder and follows and -math.inf < rival.since < span.until:
                span.until, span.ended_by = rival.since, rival.note


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.since):
        if span.until <= span.since:
            continue
        if not joined or joined[-1].until < span.since:
            joined.append(span)
            continue
        last = joined[-1]
        latest = max(last, span, key=lambda each: (each.until, each.note.time))
        joined[-1] = Span(latest.fact, latest.note, last.since, latest.until, latest.ended_by)
    return joined

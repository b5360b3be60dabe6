"""Mem0: the saved output of `get_all()`, from the platform or the library."""

import time
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from afterword.memory import Entity, Fact, Place
from afterword.protocol.imports import Draft
from afterword.transfer.sources import times
from afterword.transfer.sources.source import Source


class _Memory(Struct):
    id: str | int = ""
    memory: str = ""
    created_at: times.When = None
    expiration_date: times.When = None
    run_id: str = ""
    metadata: dict[str, Any] = {}


class _Relation(Struct):
    source: str
    relationship: str
    target: str = ""
    destination: str = ""


def recognises(source: Source) -> bool:
    outline = source.outline
    empty = "results" in outline and "results.item" not in outline
    return empty or not outline.isdisjoint(["results.item.memory", "item.memory"])


def read(source: Source) -> Iterator[Draft]:
    bare = "item" in source.outline
    for memory in source.items("item" if bare else "results.item", _Memory):
        expiry = times.moment(source, memory.expiration_date)
        if expiry and expiry < time.time():
            source.skip("expired in the other tool")
            continue
        yield Draft(
            source=f"mem0 {memory.id}",
            slot=f"mem0 {memory.id}" if memory.id else "",
            text=memory.memory,
            time=times.dated(source, memory.created_at),
            place=Place("", str(memory.metadata.get("project") or "")),
            session=memory.run_id,
        )
    if bare:
        return
    for relation in source.items("relations.item", _Relation):
        fact = Fact(relation.source, relation.relationship, relation.target or relation.destination)
        yield Draft(
            source="mem0",
            text=f"{fact.subject} {fact.predicate} {fact.object}",
            time=source.modified,
            entities=(Entity(fact.subject), Entity(fact.object)),
            facts=(fact,),
        )
    if source.first("next", object):
        source.problem("This is one page of several; save and import the others too.")

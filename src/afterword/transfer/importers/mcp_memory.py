"""The MCP reference memory server: entities with observations, and relations between them."""

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct, field

from afterword.memory import Entity, Fact
from afterword.protocol.imports import Draft
from afterword.transfer.sources import times
from afterword.transfer.sources.source import Source

_TOOL = "mcp-memory"


class _Row(Struct, rename="camel"):
    type: str = ""
    name: str = ""
    entity_type: str = ""
    observations: tuple[str, ...] = ()
    subject: str = field(default="", name="from")
    relation_type: str = ""
    to: str = ""
    created_at: times.When = None


def recognises(source: Source) -> bool:
    return _is_one_object(source) or bool(source.first_rows & {"entityType", "relationType"})


def _is_one_object(source: Source) -> bool:
    return bool(source.outline & {"entities.item.entityType", "relations.item.relationType"})


def read(source: Source) -> Iterator[Draft]:
    rows = source.rows(_Row)
    if _is_one_object(source):
        rows = chain.from_iterable(
            source.items(f"{key}.item", _Row) for key in ("entities", "relations")
        )
    kinds: dict[str, str] = {}
    for row in rows:
        time = times.dated(source, row.created_at)
        if row.subject and row.relation_type and row.to:
            yield Draft(
                source=_TOOL,
                text=f"{row.subject} {row.relation_type} {row.to}",
                time=time,
                entities=tuple(Entity(n, kinds.get(n, "")) for n in (row.subject, row.to)),
                facts=(Fact(row.subject, row.relation_type, row.to),),
            )
        elif row.name:
            kinds[row.name] = row.entity_type
            entities = (Entity(row.name, row.entity_type),)
            for observation in row.observations:
                text = f"{row.name}: {observation}"
                yield Draft(source=_TOOL, text=text, time=time, entities=entities)
        else:
            source.problem("Skipped an entry that is neither an entity nor a relation.")

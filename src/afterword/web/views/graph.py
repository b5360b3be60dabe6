from starlette.responses import Response

from afterword.errors import AfterwordError
from afterword.protocol.browse import ReadGraph
from afterword.protocol.graph import Edge, Neighbourhood, RecallEntity
from afterword.web import graph_layout
from afterword.web.visit import Visit

_PER_PAGE = 12
_PROJECT = ""  # Its name among the nodes, which no entity can have.


def neighbourhood(visit: Visit) -> Response:
    graph = visit.ask(ReadGraph())
    nodes = {node.name: node for node in graph.nodes}
    chosen = visit.ask(RecallEntity(visit["entity"])) if visit["entity"] else None
    project = visit.heading.name.casefold()  # Notes may name it too, and it is drawn once.
    if chosen:
        if not chosen.entity:
            raise AfterwordError("No note names that entity; choose one from the graph.")
        relations = _relations(chosen, chosen.entity.name)
        drawn = project in map(str.casefold, [chosen.entity.name, *relations])
        around = [*relations] if drawn else [_PROJECT, *relations]
    else:
        relations = {}
        around = [n.name for n in graph.nodes if n.notes and n.name.casefold() != project]
    wanted, start = visit["q"].strip().casefold(), visit.offset(_PER_PAGE)
    listed = [n for n in graph.nodes if wanted in " ".join((n.name, *n.aliases)).casefold()]
    shown = slice(start, start + _PER_PAGE)
    longest = max(map(len, _tenses(chosen))) if chosen else len(listed)
    return visit.page(
        "graph",
        nodes=nodes | {node.name: node for node in (chosen.neighbours if chosen else ())},
        chosen=chosen,
        relations=relations,
        drawing=graph_layout.draw(around[: graph_layout.MOST_NODES], graph.ties),
        hidden=max(len(around) - graph_layout.MOST_NODES, 0),
        listed=listed[shown],
        facts=shown,
        more=longest > shown.stop,
    )


def _tenses(chosen: Neighbourhood) -> tuple[tuple[Edge, ...], ...]:
    return chosen.now, chosen.later, chosen.before


def _relations(chosen: Neighbourhood, own_name: str) -> dict[str, Edge]:
    """Each neighbour's most current fact with the chosen entity. What holds now comes first."""
    relations: dict[str, Edge] = {}
    for edge in (edge for edges in _tenses(chosen) for edge in edges):
        for name in {edge.subject, edge.object} - {own_name}:
            relations.setdefault(name, edge)
    return relations

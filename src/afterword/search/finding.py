"""A search that somebody asked for: deep, and without a gate."""

from functools import partial
from typing import NamedTuple

from afterword.memory import Memory, Turn
from afterword.privacy.printable import one_line
from afterword.search import ranking, words
from afterword.search.index import Index
from afterword.search.query import Query
from afterword.search.ranking import Hit
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

_DEPTH = 150
_UNRELATED = 0.55  # Below this, with no word in common, a match is chance. benchmarks/recall.py
_WHOLE_CHARS = 500
_ASKED_CHARS = 200


class Match(NamedTuple):
    memory: Memory
    text: str
    score: float


def find(vault: Vault, index: Index, text: str, selection: Selection, limit: int) -> list[Match]:
    """The best memories, each with its matching text."""
    projects = vault.memories.projects() if selection.projects is None else selection.projects
    allow = partial(ranking.allowed, selection=selection)
    hits = ranking.rank(
        index, index.shard(projects), Query.of(text), allow, depth=_DEPTH + 3 * limit
    )
    floor = _UNRELATED if words.terms(text) else 0
    matches: dict[str, Match] = {}
    for hit in hits:
        if len(matches) == limit:
            break
        if hit.id in matches or (hit.score < floor and not hit.coverage):
            continue
        if memory := vault.memories.get(hit.id):
            matches[hit.id] = Match(memory, _excerpt(memory, hit), hit.score)
    return list(matches.values())


def _excerpt(memory: Memory, hit: Hit) -> str:
    if len(memory.text) <= _WHOLE_CHARS:
        return memory.text
    if isinstance(memory, Turn) and memory.prompt and hit.passage.source != "prompt":
        return f"{one_line(memory.prompt, _ASKED_CHARS)}\n\n{hit.passage.text}"
    return hit.passage.text

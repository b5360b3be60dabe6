"""A search that somebody asked for: deep, without a gate, and aware of the surrounding session."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from afterword.memory import Memory, Turn
from afterword.privacy.printable import one_line
from afterword.search import candidates, passages, ranking, words
from afterword.search.candidates import Search
from afterword.search.index import Index
from afterword.search.passages import Trait
from afterword.search.query import Query
from afterword.search.ranking import Hit
from afterword.search.shard import Floats, Mask, Rows, Shard
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

# What a memory gains from the match of those around it, and from its label. benchmarks/fitting.py
CONTEXT = {
    "score": 0.2,
    "match": 0.28,
    "every word": 2.0,  # By hand: LoCoMo's questions seldom have a literal answer.
    "note": 3.0,  # By hand too. A note is short and has no session, which is no fault.
    "in period": 3.0,
    "before": 0.16,
    "after": 0.08,
    "two before": 0.13,
    "session": 0.5,
    "label": 2.2,
    "opening": 0.8,
    "length": 0.8,
}
_DEPTH = 100
_SEEDS = 12  # The best memories, whose neighbours become candidates too.
_UNRELATED = 4.0  # A match below this, with no word in common, is chance.
_NEARLY = 0.85
_WHOLE_CHARS = 500
_ASKED_CHARS = 200


class Match(NamedTuple):
    memory: Memory
    text: str
    score: float


def find(
    vault: Vault,
    index: Index,
    text: str,
    selection: Selection,
    limit: int,
    files: Collection[str] = (),
) -> list[Match]:
    """The best memories, each with its matching text. With `files`, only those about one."""
    projects = vault.memories.projects() if selection.projects is None else selection.projects
    with candidates.begin(index, index.shard(projects), Query.of(text)) as search:
        hits, context = gather(search, _allowed(search.shard, selection, files), limit)
        if not hits:
            return []
        scores = ranking.weigh(context, CONTEXT)
    found = (
        (vault.memories.get(hits[at].id), at) for at in np.argsort(-scores, kind="stable")[:limit]
    )
    return [Match(m, _excerpt(m, hits[at]), float(scores[at])) for m, at in found if m]


def story(
    vault: Vault, index: Index, files: Collection[str], selection: Selection, limit: int
) -> list[Match]:
    """The memories about any of these files, the newest first."""
    shard = index.shard(selection.projects or ())
    with shard.lock:
        rows = np.unique(shard.first[_allowed(shard, selection, files)])
        numbers = shard.n[rows[np.argsort(-shard.time[rows], kind="stable")[:limit]]].tolist()
    stored = index.read(numbers)
    found = (vault.memories.get(stored[n].memory) for n in numbers if n in stored)
    return [Match(memory, memory.text, 0.0) for memory in found if memory]


def _allowed(shard: Shard, selection: Selection, files: Collection[str]) -> Mask:
    allowed = candidates.selected(shard, selection)
    if files:
        allowed &= candidates.filed_under(shard, map(passages.file_term, files))
    return allowed


def gather(search: Search, allowed: Mask, limit: int) -> tuple[list[Hit], dict[str, Floats]]:
    """Each candidate memory's best passage, and the signals of its context."""
    shard, depth = search.shard, _DEPTH + 3 * limit
    pool = search.pool(allowed, 2 * depth)
    rows = pool[np.argsort(-search.quick(pool, shard.vectors(pool)), kind="stable")]
    seeds = shard.first[rows[:_SEEDS]]
    # Memories are counted, so that one long answer cannot crowd out the rest.
    firsts = np.sort(np.unique(shard.first[rows], return_index=True)[1])
    rows = np.union1d(rows[:depth], rows[firsts[:limit]])
    order = _in_session_order(search, allowed, rows)
    places = np.flatnonzero(np.isin(order, seeds))[:, None] + np.array([-2, -1, 1, 2])
    neighbours = order[places[(places >= 0) & (places < len(order))]]
    ranked = ranking.rank(search, np.union1d(rows, neighbours))
    floor = _UNRELATED * any(probe.weights for probe in search.probes)
    covered = search.coverage(np.array([hit.row for hit in ranked], np.int64)) > 0
    related = [
        hit for hit, shared in zip(ranked, covered, strict=True) if shared or hit.match > floor
    ]
    hits = list({hit.id: hit for hit in reversed(related)}.values())[::-1]
    if search.query.period and hits:
        # A time narrows the search, unless what was asked for is plainly from another.
        dated = search.in_period(np.array([hit.row for hit in hits]))
        inside = [hit for hit, within in zip(hits, dated, strict=True) if within]
        if inside and max(hit.match for hit in inside) >= _NEARLY * max(hit.match for hit in hits):
            hits = inside
    return hits, _context(search, hits, order) if hits else {}


def _in_session_order(search: Search, allowed: Mask, rows: Rows) -> Rows:
    """The first row of every memory in the sessions of `rows`, as they followed each other."""
    shard = search.shard
    sessions = np.setdiff1d(shard.session[rows], [0])
    members = np.flatnonzero(np.isin(shard.session, sessions, kind="sort") & allowed)
    members = members[shard.first[members] == members]
    ordered: Rows = members.take(np.lexsort((shard.time[members], shard.session[members])))
    return ordered


def _context(search: Search, hits: list[Hit], order: Rows) -> dict[str, Floats]:
    shard = search.shard
    rows, match = np.array([hit.row for hit in hits]), np.array([hit.match for hit in hits])
    firsts, sessions = shard.first[rows].tolist(), shard.session[rows].tolist()
    matches, usual = dict(zip(firsts, match.tolist(), strict=True)), float(match.min())
    sequence, owners = order.tolist(), shard.session[order].tolist()
    place = {row: at for at, row in enumerate(sequence)}

    def beside(step: int, missing: float = usual) -> list[float]:
        places = [place.get(first, -9) + step for first in firsts]
        return [
            matches.get(sequence[at], usual)
            if 0 <= at < len(owners) and owners[at] == session
            else missing
            for at, session in zip(places, sessions, strict=True)
        ]

    best = {s: m for m, s in sorted(zip(match.tolist(), sessions, strict=True)) if s}
    labels = [words.number(passages.label_term(t)) for p in search.probes for t in p.weights]
    found = {
        "score": [hit.score for hit in hits],
        "match": match,
        "note": search.has(rows, Trait.KIND),
        "every word": search.complete(rows),
        "in period": search.in_period(rows),
        "before": beside(-1),
        "after": beside(1),
        "two before": beside(-2),
        "session": [best.get(session, own) for session, own in zip(sessions, match, strict=True)],
        "label": shard.postings.count(labels, shard.first[rows], shard.end[rows]).any(axis=0),
        "opening": np.isnan(beside(-2, np.nan)),
        "length": np.log(shard.length[rows].clip(1, 40)),
    }
    return {name: np.asarray(values, np.float32) for name, values in found.items()}


def _excerpt(memory: Memory, hit: Hit) -> str:
    if len(memory.text) <= _WHOLE_CHARS:
        return memory.text
    if isinstance(memory, Turn) and memory.prompt and hit.passage.source != "prompt":
        return f"{one_line(memory.prompt, _ASKED_CHARS)}\n\n{hit.passage.text}"
    return hit.passage.text

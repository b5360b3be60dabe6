"""The passages that might answer a query: a wide pool from a cheap score."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from afterword.search import passages, probe, words
from afterword.search.index import Index, tag
from afterword.search.passages import KINDS, Trait
from afterword.search.probe import Probe
from afterword.search.query import Query
from afterword.search.shard import Floats, Mask, Rows, Shard
from afterword.vault.memories import Selection

_QUICK_COVERAGE = 0.5  # benchmarks/recall.py


class Search:
    """A query at work on a shard. Valid inside `begin`, which holds the shard still."""

    def __init__(self, index: Index, shard: Shard, query: Query, probes: list[Probe]) -> None:
        self.index, self.shard, self.query, self.probes = index, shard, query, probes

    def pool(self, allowed: Mask, limit: int) -> Rows:
        masks = [allowed]
        if period := self.query.period:
            masks.append(
                allowed & (self.shard.time >= period.since) & (self.shard.time < period.until)
            )
        each = limit if len(self.probes) == 1 else limit // 2
        return np.unique(
            np.concatenate([p.pool(mask, each) for p in self.probes for mask in masks])
        )

    def quick(self, rows: Rows, vectors: Floats) -> Floats:
        """A score that needs nothing from the disk."""
        scores = [
            p.cosine(vectors, p.coverage[rows]) + _QUICK_COVERAGE * p.coverage[rows]
            for p in self.probes
        ]
        best: Floats = np.max(scores, axis=0) + 0.2 * self.in_period(rows)
        return best

    def coverage(self, rows: Rows) -> Floats:
        best: Floats = np.max([p.coverage[rows] for p in self.probes], axis=0)
        return best

    def complete(self, rows: Rows) -> Mask:
        """Whether each has every term of a segment."""
        found: Mask = np.any(
            [p.coverage[rows] > p.most_coverage - 1e-4 for p in self.probes], axis=0
        )
        return found

    def in_period(self, rows: Rows) -> Mask:
        since, until = self.query.period or (math.inf, math.inf)
        return (self.shard.time[rows] >= since) & (self.shard.time[rows] < until)

    def has(self, rows: Rows, trait: Trait) -> Mask:
        found: Mask = self.shard.traits[rows] & trait.value != 0
        return found


@contextmanager
def begin(index: Index, shard: Shard, query: Query, deadline: float = math.inf) -> Iterator[Search]:
    """Past the deadline, the segments that are left are matched by their words alone."""
    encoder = index.encoder
    with shard.lock:
        segments = query.strongest(lambda texts: _promise(shard, texts))
    encodings = [
        encoder.encode(words.split(text)) if encoder and time.monotonic() < deadline else None
        for text in segments
    ]
    with shard.lock:
        probes = [Probe(shard, *pair) for pair in zip(segments, encodings, strict=True)]
        yield Search(index, shard, query, probes)


def _promise(shard: Shard, texts: list[str]) -> list[float]:
    """How much of each text is rare here, but known."""
    terms = [words.terms(text) for text in texts]
    vocabulary = list(set().union(*terms))
    weights, counts = probe.weights(shard, vocabulary)
    known = dict(zip(vocabulary, (weights**2 * (counts > 0)).tolist(), strict=True))
    return [sum(known[term] for term in each) / math.sqrt(len(each) + 4) for each in terms]


def filed_under(shard: Shard, terms: Iterable[str]) -> Mask:
    """Every row of the memories that have one of these terms."""
    mask = np.zeros(shard.size, bool)
    for rows in shard.postings.rows([words.number(term) for term in terms]):
        mask[shard.first[rows]] = True
    whole: Mask = mask[shard.first]
    return whole


def selected(shard: Shard, selection: Selection) -> Mask:
    mask = shard.alive.copy()
    if math.isfinite(selection.since) or math.isfinite(selection.until):
        mask &= (shard.time >= selection.since) & (shard.time < selection.until)
    if selection.kind:
        kinds = shard.traits & Trait.KIND.value
        mask &= kinds != 0 if selection.kind == "note" else kinds == KINDS.index(selection.kind)
    if selection.host:
        mask &= (shard.traits & Trait.HOST.value) == passages.host_trait(selection.host)
    if selection.session:
        mask &= shard.session == tag(selection.session)
    return mask

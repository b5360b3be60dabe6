"""Scoring passages against a query. docs/recall.md explains the method."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afterword.search import passages, words
from afterword.search.index import Index, tag
from afterword.search.passages import KINDS, Passage, Trait
from afterword.search.query import Query
from afterword.search.shard import Floats, Shard, largest
from afterword.vault.memories import Selection

Mask = NDArray[np.bool_]

# All from benchmarks/recall.py.
_POOL = 128
_COVERAGE = 0.5
_PRIOR_PASSAGES = 200
_COVERAGE_DAMPING = 0.5
_IN_PERIOD = 0.3
_SAME = 0.92


class Hit(NamedTuple):
    id: str
    passage: Passage
    n: int
    time: float
    traits: int
    score: float
    coverage: float
    vector: Floats


def rank(
    index: Index,
    shard: Shard,
    query: Query,
    allow: Callable[[Shard], Mask],
    *,
    depth: int,
    deadline: float = math.inf,
) -> list[Hit]:
    best: dict[int, Hit] = {}
    with shard.lock:
        mask = allow(shard)
        if not mask.any():
            return []
        for segment in query.strongest(lambda texts: [0.0 for _ in texts]):
            ws = words.split(segment)
            terms = sorted(words.terms(segment))
            rows_of = shard.postings.rows([words.number(t) for t in terms])
            total = shard.size - shard.dead + _PRIOR_PASSAGES
            idf = {
                t: math.log(total / (len(r) + 0.5)) / math.log(2 * total)
                for t, r in zip(terms, rows_of, strict=False)
            }
            cover = np.zeros(shard.size, np.float32)
            for t, r in zip(terms, rows_of, strict=False):
                cover[r] += idf[t] / (_COVERAGE_DAMPING + sum(idf.values()))
            cover *= mask
            pool = largest(cover, _POOL)
            enc = index.encoder.encode(ws) if index.encoder else None
            if enc:
                pool = np.union1d(pool, shard.nearest(enc.vector, mask, _POOL))
            vectors = shard.vectors(pool)
            cos = 0.15 + 0.7 * cover[pool]
            if enc and vectors.size:
                cos = np.where(shard.embedded[pool], vectors @ enc.vector, cos)
            top = np.argsort(-(cos + 0.5 * cover[pool]))[:depth]
            stored = index.read(shard.n[pool[top]].tolist())
            for i in top:
                row = pool[i]
                if not (s := stored.get(int(shard.n[row]))):
                    continue
                sim = 0.2 + 0.8 * cover[row]
                if enc and shard.embedded[row] and s.tokens and len(enc.tokens):
                    bits = np.unpackbits(np.frombuffer(s.tokens, np.uint8)).reshape(
                        -1, len(enc.vector)
                    )
                    sim = (enc.tokens @ (bits * 2.0 - 1).T).max(axis=1).mean() / (0.8 * 384**0.5)
                score = float(cos[i] + sim + 0.5 * cover[row])
                n = int(shard.n[row])
                if n not in best or best[n].score < score:
                    best[n] = Hit(
                        s.memory,
                        s.passage,
                        n,
                        float(shard.time[row]),
                        int(shard.traits[row]),
                        score,
                        float(cover[row]),
                        vectors[i],
                    )
    return sorted(best.values(), key=lambda hit: -hit.score)


def allowed(shard: Shard, selection: Selection) -> Mask:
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

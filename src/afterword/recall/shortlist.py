"""The few dozen passages that a prompt is scored against, each saying something else."""

import numpy as np

from afterword.search.candidates import Search
from afterword.search.passages import Trait
from afterword.search.shard import Mask, Rows

# benchmarks/recall.py for what is found, benchmarks/speed.py for what it costs.
POOL = 96
_DEPTH = 24
_WHOLE_MEMORIES = 3  # The best ones bring the passages beside their match, where the fact may be.
_SAME = 0.92


def shortlist(search: Search, pool: Rows, allowed: Mask) -> Rows:
    shard = search.shard
    vectors = shard.vectors(pool)
    order = np.lexsort((-pool, -search.quick(pool, vectors).round(2)))
    # The same words many times over count once, at their best.
    sayings = shard.traits[pool[order]] & (Trait.SAYING | Trait.KIND).value
    order = order[np.sort(np.unique(sayings, return_index=True)[1])][: 3 * _DEPTH]
    rows, vectors = pool[order], vectors[order]
    # So does the same sense, at its latest, unless an earlier one has more of the prompt's words.
    times, coverage = shard.time[rows], search.coverage(rows)
    outdone = (vectors @ vectors.T > _SAME) & (times > times[:, None])
    outdone &= (coverage >= coverage[:, None] - 1e-6) & ~search.has(rows, Trait.KIND)[:, None]
    outdone &= search.in_period(rows) >= search.in_period(rows)[:, None]
    rows = rows[~outdone.any(axis=1)][:_DEPTH]
    best = rows[np.sort(np.unique(shard.first[rows], return_index=True)[1])[:_WHOLE_MEMORIES]]
    near = best[:, None] + np.arange(-2, 4)
    near = near[(near >= shard.first[best, None]) & (near < shard.end[best, None])]
    return np.union1d(rows, near[allowed[near]])

"""Finding the later memory that changes what an earlier one says.

The old statement usually matches a prompt better than its replacement, which is worded as a
change. So the old one is the query here.
"""

from typing import NamedTuple

import numpy as np

from afterword.memory import Memory, Turn
from afterword.search import choices, passages, phrasing, probe, ranking, words
from afterword.search.candidates import Search
from afterword.search.passages import Trait
from afterword.search.ranking import Hit
from afterword.search.shard import Floats, Mask, Rows

# Log-odds that a later passage revises an earlier one. benchmarks/fitting.py
REVISES = {
    "likeness": 4.3,
    "shared words": 2.5,
    "relevance": 4.4,
    "shared file": 3.5,
    "change": 1.4,
    "same session": -3.3,
    "chore": -1.7,
}
UNREVISED = {"any": 7.4, "edits": 0.7}

_NEAREST = 24
_DEPTH = 24
_REPEATS = 0.85  # The share of a passage's words, by rarity, that a repetition has.
_LATEST_EDITS = 12
_HOT_FILE = 12  # Sharing a file says less, the more turns have changed it.


class Signals(NamedTuple):
    rows: Rows
    later: dict[str, Floats]
    unrevised: dict[str, float]
    repeats: Mask  # To say the same again is to confirm it.


def likely(
    search: Search, pool: Rows, allowed: Mask, hit: Hit, memory: Memory, *, wide: bool
) -> dict[int, float]:
    """Rows, each with the chance that it is the one that revises `hit`."""
    if not (found := signals(search, pool, allowed, hit, memory, wide=wide)):
        return {}
    none = sum(UNREVISED[name] * value for name, value in found.unrevised.items())
    odds = np.exp(ranking.weigh(found.later, REVISES) - none) * ~found.repeats
    return dict(zip(found.rows.tolist(), (odds / (1 + odds.sum())).tolist(), strict=True))


def signals(
    search: Search, pool: Rows, allowed: Mask, hit: Hit, memory: Memory, *, wide: bool
) -> Signals | None:
    """With `wide`, the whole shard is scanned for the like of `hit`, and not only the pool."""
    shard, when = search.shard, search.shard.time[hit.row]
    [vector] = shard.vectors(np.array([hit.row]))
    files = [words.number(passages.file_term(path)) for path in passages.files(memory)]
    editors = shard.postings.rows(files)
    parts = [pool]
    for firsts in editors:
        latest = firsts[shard.time[firsts] > when][-_LATEST_EDITS:]
        near = latest[:, None] + np.arange(4)
        parts.append(near[near < shard.end[latest, None]])
    if wide and vector.any():
        parts.append(shard.nearest(vector, allowed & (shard.time > when), _NEAREST))
    rows = np.unique(np.concatenate(parts))
    if not len(rows := rows[allowed[rows] & (shard.time[rows] > when)]):
        return None
    vectors = shard.vectors(rows)
    likeness, relevance = vectors @ vector, search.quick(rows, vectors)
    shared_file = np.zeros(len(rows), np.float32)
    for firsts in editors:
        weight = min(1, _HOT_FILE / max(len(firsts), 1)) ** 0.5
        shared_file = np.maximum(shared_file, np.isin(shard.first[rows], firsts) * weight)
    best = np.argsort(-(likeness + relevance + shared_file), kind="stable")[:_DEPTH]
    rows = rows[best]

    terms = list(words.terms(hit.passage.searched))
    weights = probe.weights(shard, terms)[0] ** 2
    held = shard.postings.count([words.number(term) for term in terms], rows, rows + 1)
    shared_words = weights @ held / np.sqrt(weights.sum() * (shard.length[rows] + 5) + 1e-9)
    later = {
        "likeness": np.where(likeness[best] == 0, 0.2 + shared_words, likeness[best]),
        "shared words": shared_words,
        "relevance": relevance[best],
        "shared file": shared_file[best],
        "change": search.has(rows, Trait.CHANGE),
        "same session": (shard.session[rows] == shard.session[hit.row]) & bool(memory.session),
        "chore": search.has(rows, Trait.CHORE),
    }
    later = {name: values.astype(np.float32) for name, values in later.items()}
    said = words.terms(hit.passage.gist)
    own = weights * [term in said for term in terms]
    numbers = [term in said and term[0].isdigit() for term in terms]
    repeats = (own @ held >= _REPEATS * own.sum()) & held.compress(numbers, axis=0).all(axis=0)
    return Signals(rows, later, {"any": 1, "edits": bool(files)}, repeats & (later["change"] == 0))


def sequel(turn: Turn, following: Turn) -> str:
    """How the very next turn of a session overrules this one, if it does."""
    if phrasing.objects(following.prompt) or phrasing.retracts(following.answer):
        return "corrected"
    return "settled" if choices.chosen(following.prompt, turn.answer) else ""

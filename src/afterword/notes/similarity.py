"""Which notes are about the same thing, by their words and, where there are any, their vectors."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from afterword.memory import Note
from afterword.search import ranker
from afterword.search.index import Index
from afterword.text import words
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

# tests/notes/test_tidy.py has the pairs that these must tell apart.
_SHARED_WORDS = 0.5
_COSINE = 0.66
_CANDIDATES = 6
_MOST_CLOSE = 3
_QUERY_CHARS = 200


class Likeness:
    def __init__(self, index: Index, notes: Sequence[Note]) -> None:
        self._notes = notes
        self._terms = [words.terms(note.text) for note in notes]
        self._sizes = np.array([len(terms) for terms in self._terms])
        having: dict[str, list[int]] = defaultdict(list)
        for at, terms in enumerate(self._terms):
            for term in terms:
                having[term].append(at)
        self._having = {term: np.array(rows) for term, rows in having.items()}
        self._vectors = index.first_vectors([note.id for note in notes])

    def close_before(self, at: int) -> list[Note]:
        """Of the notes before this one, the few that are close to it, the closest first."""
        shared = np.zeros(len(self._notes))
        for term in self._terms[at]:
            shared[self._having[term]] += 1
        mean_size = np.sqrt(self._sizes[:at] * self._sizes[at]).clip(1)
        by_words = np.where(shared[:at] > 1, shared[:at], 0) / mean_size / _SHARED_WORDS
        by_meaning = self._vectors[:at] @ self._vectors[at] / _COSINE
        close = np.flatnonzero((by_words > 1) | (by_meaning > 1))
        order = np.argsort(-(by_words + by_meaning)[close], kind="stable")
        return [self._notes[row] for row in close[order[:_MOST_CLOSE]]]


def similar(vault: Vault, index: Index, note: Note, projects: Sequence[str]) -> list[Note]:
    selection = Selection(projects=projects, kind="note")
    found = ranker.find(vault, index, note.text[:_QUERY_CHARS], selection, _CANDIDATES)
    notes = (match.memory for match in found if isinstance(match.memory, Note))
    others = [other for other in notes if other.id != note.id and not other.topic]
    return Likeness(index, [*others, note]).close_before(len(others)) if others else []

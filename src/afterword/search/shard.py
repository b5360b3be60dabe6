"""The passages of one project, as arrays in memory. A memory's passages are consecutive rows."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from afterword.search.passages import Trait
from afterword.search.postings import Postings

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


class Entry(NamedTuple):
    n: int
    memory: int
    session: int
    time: float
    traits: int
    terms: bytes
    vector: bytes  # Empty until the current model has seen the passage.


_CENTRE_ROWS = 512
_COLUMNS = {"n": "i8", "memory": "i8", "session": "i8", "time": "f8", "traits": "i8"}


class Shard:
    n: Rows
    memory: Rows
    session: Rows
    time: NDArray[np.float64]
    traits: Rows
    alive: Mask
    embedded: Mask
    starts: Mask  # It is its memory's first row.
    first: NDArray[np.int32]  # The row at which this row's memory starts,
    end: NDArray[np.int32]  # and the one after its last.
    length: NDArray[np.int16]  # In terms.

    def __init__(self, expected: int = 0) -> None:
        self.lock = threading.RLock()
        self.size = self.dead = 0
        self.postings = Postings()
        self._centre: tuple[int, Floats] | None = None
        self._capacity = expected + expected // 4 + 256
        columns = _COLUMNS | {
            "alive": "?",
            "embedded": "?",
            "starts": "?",
            "first": "i4",
            "end": "i4",
            "length": "i2",
        }
        self._arrays: dict[str, NDArray[Any]] = {
            name: np.zeros(self._capacity, dtype) for name, dtype in columns.items()
        }
        self._expose()

    def add(self, entries: Sequence[Entry]) -> None:
        """Whole memories, in the order of `n`."""
        if not entries:
            return
        start = self.size
        columns = dict(zip(Entry._fields, zip(*entries, strict=True), strict=True))
        self._grow(start + len(entries))
        for name in _COLUMNS:
            self._arrays[name][start : self.size] = columns[name]
        self.alive[start:] = True
        firsts = np.flatnonzero(np.diff(self.memory[start:], prepend=-1))
        counts = np.diff(firsts, append=len(entries))
        self.starts[firsts + start] = True
        self.first[start:] = np.repeat(firsts + start, counts)
        self.end[start:] = np.repeat(firsts + start + counts, counts)
        self.length[start:] = [len(terms) // 4 for terms in columns["terms"]]
        self.postings.add(start, list(columns["terms"]))
        rows = [row for row, vector in enumerate(columns["vector"], start) if vector]
        self._set_vectors(np.array(rows, np.int64), b"".join(columns["vector"]))

    def remove(self, numbers: Sequence[int]) -> None:
        rows = self.find(numbers)
        self.alive[rows] = False
        self.dead += len(rows)

    def embed(self, n: int, vector: bytes) -> None:
        self._set_vectors(self.find([n]), vector)

    def find(self, numbers: Sequence[int]) -> Rows:
        rows: Rows = self.n.searchsorted(numbers)
        inside = rows < self.size
        same: Mask = self.n[rows[inside]] == np.array(numbers, np.int64)[inside]
        return rows[inside][same]

    def vectors(self, rows: Rows) -> Floats:
        """Of unit length, or zero for a passage that has none yet."""
        if "vectors" not in self._arrays:
            return np.zeros((*rows.shape, 0), np.float32)
        vectors: Floats = self._arrays["vectors"][rows].astype(np.float32)
        vectors /= np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-9)[..., None]
        return vectors

    def has(self, rows: Rows, trait: Trait) -> Mask:
        found: Mask = self.traits[rows] & trait.value != 0
        return found

    def one_of_each(self, rows: Rows) -> Rows:
        """Of these rows, the one that comes first for each memory, in the order given."""
        chosen: Rows = rows[np.sort(np.unique(self.first[rows], return_index=True)[1])]
        return chosen

    def in_session_order(self, rows: Rows, allowed: Mask) -> Rows:
        """The first row of every memory in the sessions of `rows`, as they followed each other."""
        starts = np.flatnonzero(self.starts & allowed)
        members = starts[np.isin(self.session[starts], np.setdiff1d(self.session[rows], [0]))]
        ordered: Rows = members.take(np.lexsort((self.time[members], self.session[members])))
        return ordered

    def centre(self) -> tuple[int, Floats]:
        """The sum of a sample of the vectors, with its size: what passages here tend to say."""
        if self._centre is None:
            rows = np.flatnonzero(self.embedded & self.alive)
            sample = rows[:: len(rows) // _CENTRE_ROWS + 1]
            sayings = self.traits[sample] & Trait.SAYING.value  # Repetitions count once.
            sample = sample[np.unique(sayings, return_index=True)[1]]
            self._centre = len(sample), self.vectors(sample).sum(axis=0)
        return self._centre

    def nearest(self, vector: Floats, allowed: Mask, limit: int) -> Rows:
        """About the closest rows, by the signs of their vectors: an eighth of the bytes to scan."""
        usable = allowed & self.embedded
        if self.size <= limit or not usable.any():
            return np.flatnonzero(usable)
        agreeing = np.zeros(self.size, np.uint16)
        for column, word in zip(self._arrays["signs"].T, _signs(vector[None])[0], strict=True):
            agreeing += np.bitwise_count(column[: self.size] ^ ~word)
        return largest(agreeing * usable, limit)

    def _set_vectors(self, rows: Rows, packed: bytes) -> None:
        if not len(rows):
            return
        vectors = np.frombuffer(packed, np.int8).reshape(len(rows), -1)
        for name, values in (("vectors", vectors), ("signs", _signs(vectors))):
            if name not in self._arrays:
                self._arrays[name] = self._room_for(name, values)
            self._arrays[name][rows] = values
        self.embedded[rows] = True
        if self.size < _CENTRE_ROWS or len(rows) > 1 or rows[0] % 64 == 0:
            self._centre = None

    def _grow(self, size: int) -> None:
        if size > self._capacity:
            self._capacity = 2 * size  # Rows that are never written take no memory.
            for name, old in self._arrays.items():
                self._arrays[name] = self._room_for(name, old)
                self._arrays[name][: self.size] = old[: self.size]
        self.size = size
        self._expose()

    def _room_for(self, name: str, like: NDArray[Any]) -> NDArray[Any]:
        shape = self._capacity, *like.shape[1:]
        # Signs are scanned a column at a time, and vectors read a row at a time.
        return np.zeros(shape, like.dtype, "F" if name == "signs" else "C")

    def _expose(self) -> None:
        for name, array in self._arrays.items():
            if array.ndim == 1:
                setattr(self, name, array[: self.size])


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    whole_words = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    whole_words[:, : bits.shape[1]] = bits
    return whole_words.view(np.uint64)


def largest(values: NDArray[Any], limit: int) -> Rows:
    """The places of the largest positive values, in no order. Among equals, the later ones."""
    if len(values) > 64 * limit:
        # A sample gives a floor that most values are under, which is cheaper than sorting them.
        sample = values[::16]
        floor = np.partition(sample, -(limit // 4))[-(limit // 4)]
        places = np.flatnonzero(values >= floor if floor > 0 else values > 0)
    else:
        places = np.flatnonzero(values > 0)
    if len(places) <= limit:
        return places
    return places[np.argpartition(values[places] + places * 1e-12, -limit)[-limit:]]

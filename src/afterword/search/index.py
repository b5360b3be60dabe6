"""Passages in the vault, and the shards in memory that mirror them."""

import json
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import apsw
import msgspec
import numpy as np

from afterword.memory import Memory, make_id
from afterword.search import passages
from afterword.search.encoder import Encoder
from afterword.search.model import reads
from afterword.search.passages import Passage, Trait
from afterword.search.shard import Entry, Floats, Shard
from afterword.text import words
from afterword.vault.database import Database

_MOST_ROWS = 500_000  # In all shards but the one in use.
_MOST_SHARDS = 8
_LOAD_ROWS = 20_000
_QUICK_ROWS = 30_000  # What a cold daemon can load for its first prompt. benchmarks/speed.py
_AMONG = "FROM entries WHERE project IN (SELECT value FROM json_each(?1))"
_decode = msgspec.json.Decoder(Passage).decode


class Stored(NamedTuple):
    memory: str
    passage: Passage


def tag(text: str) -> int:
    """A memory's or session's id as a number that fits an array."""
    return int(make_id(text)[:15], 16) if text else 0


class Index:
    """Stores passages and their vectors, and keeps the shards in step.

    CROSS JOIN fixes the order of the tables. Else SQLite starts from all of a model's rows.
    """

    def __init__(self, db: Database, model: str) -> None:
        self._db = db
        self.model = model
        self.encoder: Encoder | None = None  # Set once the model has loaded.
        self._model = tag(model)
        self._shards: dict[frozenset[str], Shard] = {}
        self._changing = threading.RLock()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Holds changes back while a shard loads, without holding up capture."""
        with self._changing:
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._changing, self._db.transaction(durable=False):
            yield

    def vector(self, text: str) -> Floats | None:
        """None where the model is not loaded, or cannot read the text."""
        encoder = self.encoder
        return encoder.encode(text) if encoder and reads(self.model, text) else None

    def put(self, memory: Memory, previous: Memory | None) -> list[int]:
        """Index a memory by its words. Returns the passages that still lack vectors."""
        cut = passages.split(memory, previous)
        with self.transaction():
            old = self._db.rows(
                """SELECT body, vector FROM passages CROSS JOIN entries USING (n)
                   WHERE passages.memory = ? AND model = ?""",
                *(memory.id, self._model),
            )
            known = {_decode(body): vector for body, vector in old}
            gone = self._delete(memory.id)
            entries = [
                self._insert(memory, passage, known.get(passage, b""), first=not at)
                for at, passage in enumerate(cut)
            ]
            self._db.on_commit(partial(self._mirror, gone, memory.project, entries))
        return [entry.n for entry in entries if not entry.vector]

    def _insert(self, memory: Memory, passage: Passage, vector: bytes, *, first: bool) -> Entry:
        terms = [words.number(term) for term in passages.terms(memory, passage, first=first)]
        traits = passages.traits(memory, passage)
        values = tag(memory.id), tag(memory.session), memory.time, traits
        packed = np.array(sorted(set(terms)), "<u4").tobytes()
        [(n,)] = self._db.change(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING n",
            *(memory.project, *values, packed, self._model if vector else 0, vector),
        )
        body = msgspec.json.encode(passage).decode()
        # The last column is unused. Release 0.1.0 kept a vector for each token there.
        self._db.change("INSERT INTO passages VALUES (?, ?, ?, x'')", n, memory.id, body)
        return Entry(n, *values, packed, vector)

    def remove(self, id: str) -> None:
        with self.transaction():
            if gone := self._delete(id):
                self._db.on_commit(partial(self._mirror, gone, "", []))

    def _delete(self, id: str) -> list[int]:
        gone = self._db.change("DELETE FROM passages WHERE memory = ? RETURNING n", id)
        self._db.change_many("DELETE FROM entries WHERE n = ?", gone)
        return [n for (n,) in gone]

    def change_model(self, model: str) -> None:
        """Searches go on by words, and by each new vector as it comes."""
        with self._changing:
            self.model, self._model, self.encoder, self._shards = model, tag(model), None, {}

    def embed(self, model: str, encoded: dict[int, bytes]) -> None:
        with self.transaction():
            if model != self.model:
                return
            for n, vector in encoded.items():
                sql = "UPDATE entries SET model = ?, vector = ? WHERE n = ?"
                self._db.change(sql, self._model, vector, n)
            self._db.on_commit(partial(self._mirror_vectors, encoded))

    def unembedded(self) -> list[tuple[float, int]]:
        """The time and number of each passage that the current model has not seen."""
        sql = "SELECT time, n FROM entries WHERE model < ?1 OR model > ?1"
        return self._db.rows(sql, self._model)

    def unembedded_of(self, id: str) -> list[int]:
        sql = """SELECT n FROM passages CROSS JOIN entries USING (n)
                 WHERE passages.memory = ? AND model != ?"""
        return [n for (n,) in self._db.rows(sql, id, self._model)]

    def is_outdated(self, id: str) -> bool:
        """Whether another version of `passages.py` derived this memory's terms and traits."""
        sql = """SELECT 1 FROM passages CROSS JOIN entries USING (n)
                 WHERE passages.memory = ? AND traits & ? != ?"""
        return bool(self._db.value(sql, id, Trait.VERSION.value, passages.VERSION << 24))

    def to_embed(self, numbers: Sequence[int]) -> dict[int, Passage]:
        sql = """SELECT n, body FROM json_each(?) CROSS JOIN passages ON n = value
                 CROSS JOIN entries USING (n) WHERE model != ?"""
        rows = self._db.rows(sql, json.dumps(numbers), self._model)
        return {n: _decode(body) for n, body in rows}

    def read(self, numbers: Sequence[int]) -> dict[int, Stored]:
        """Without those that were removed meanwhile."""
        sql = "SELECT n, memory, body FROM json_each(?) CROSS JOIN passages ON n = value"
        rows = self._db.rows(sql, json.dumps(numbers))
        return {n: Stored(memory, _decode(body)) for n, memory, body in rows}

    def read_chosen(self, shard: Shard, choose: Callable[[], list[int]]) -> dict[int, Stored]:
        """The passages that `choose` picks under the shard's lock, in its order.

        A shard follows the vault a moment later. If a pick has just been indexed again, it has a
        new number, so `choose` runs once more while changes wait.
        """
        with shard.lock:
            stored = self.read(numbers := choose())
        if len(stored) < len(numbers):
            with self._changing, shard.lock:
                stored = self.read(numbers := choose())
        return {n: stored[n] for n in numbers if n in stored}

    def first_vectors(self, ids: Sequence[str]) -> Floats:
        """Of each memory's first passage, at unit length. Zeroes where there is none yet."""
        sql = """SELECT value, vector FROM json_each(?)
                 CROSS JOIN passages ON passages.memory = value
                 CROSS JOIN entries USING (n) WHERE model = ? ORDER BY n DESC"""
        stored = dict(self._db.rows(sql, json.dumps(ids), self._model))
        size = max(map(len, stored.values()), default=1)
        packed = b"".join(stored.get(id) or bytes(size) for id in ids)
        vectors = np.frombuffer(packed, np.int8).reshape(-1, size).astype(np.float32)
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
        return unit

    def shard(self, projects: Sequence[str], deadline: float = math.inf) -> Shard:
        """If it cannot all be loaded in time, its newest passages stand in meanwhile."""
        key = frozenset(projects)
        if (shard := self._shards.get(key)) and shard.dead * 2 <= shard.size + 1_000:
            return shard
        if deadline < math.inf and self._count(key) > _QUICK_ROWS:
            stand_in = shard or self._load(key, _QUICK_ROWS)
            threading.Thread(target=self._load_quietly, args=[key], daemon=True).start()
            return self._shards.get(key, stand_in)
        with self._changing:
            if self._shards.get(key) is shard:
                kept = [pair for pair in self._shards.items() if pair[0] != key][-_MOST_SHARDS:]
                while sum(other.size for _, other in kept) > _MOST_ROWS:
                    del kept[0]
                self._shards = dict(kept)
                self._shards = self._shards | {key: self._load(key, self._count(key))}
            return self._shards[key]

    def unload(self) -> None:
        with self._changing:
            self._shards = {}

    def _load_quietly(self, key: frozenset[str]) -> None:
        with suppress(apsw.Error):  # The vault was closed meanwhile, or the next search will say.
            self.shard([*key])

    def _count(self, key: frozenset[str]) -> int:
        return int(self._db.value(f"SELECT count(*) {_AMONG}", json.dumps([*key])))

    def _load(self, key: frozenset[str], newest: int) -> Shard:
        rows = self._db.stream(
            f"""SELECT n, memory, session, time, traits, terms, iif(model = ?2, vector, x'')
                FROM entries WHERE n IN (SELECT n {_AMONG} ORDER BY n DESC LIMIT ?3) ORDER BY n""",
            *(json.dumps([*key]), self._model, newest),
        )
        shard, rest = Shard(newest), list[Entry]()
        while batch := list(islice(rows, _LOAD_ROWS)):
            batch, rest, last = rest + batch, [], batch[-1][1]
            while batch and batch[-1][1] == last:  # Its memory may go on in the next batch.
                rest.insert(0, batch.pop())
            shard.add(batch)
        shard.add(rest)
        return shard

    def _mirror(self, gone: list[int], project: str, entries: list[Entry]) -> None:
        """In one step, so that no search finds a memory without either set of passages."""
        for key, shard in self._shards.items():
            with shard.lock:
                if gone:
                    shard.remove(gone)
                if project in key:
                    shard.add(entries)

    def _mirror_vectors(self, encoded: dict[int, bytes]) -> None:
        for shard in self._shards.values():
            with shard.lock:
                for n, vector in encoded.items():
                    shard.embed(n, vector)

"""The encrypted SQLite file: opening it, upgrading it, and sharing it between threads."""

import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import apsw

from afterword.errors import AfterwordError
from afterword.vault.migrations import MIGRATIONS

_WAL_BYTES = 16 * 2**20


class Database:
    """One writer at a time. Readers never wait for it."""

    def __init__(self, path: Path, key: str) -> None:
        if len(key) != 64:  # An empty key would silently mean no encryption.
            raise AfterwordError("The key file is damaged; put it back from a backup.")
        self.path, self._key = path, key
        if not path.exists():
            self._create()
        self._writer = self._connect(path)
        try:
            self._upgrade()
        except BaseException:
            self._writer.close()
            raise
        self._readers: SimpleQueue[apsw.Connection] = SimpleQueue()
        self._writing = threading.RLock()
        self._owner: int | None = None
        self._on_commit: list[Callable[[], None]] = []

    def rows(self, sql: str, *values: Any) -> list[Any]:
        if self._owner == threading.get_ident():
            return self._writer.execute(sql, values).fetchall()
        with self._reader() as reader:
            return reader.execute(sql, values).fetchall()

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        """Committed rows, from one snapshot, without holding them all."""
        with self._reader() as reader, closing(reader.execute(sql, values)) as cursor:
            yield from cursor

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def change(self, sql: str, *values: Any) -> list[Any]:
        with self.transaction():
            return self._writer.execute(sql, values).fetchall()

    def change_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction():
            self._writer.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """Joins one that is open. What can be derived again need not wait for the disk."""
        with self._writing:
            if self._owner:
                yield
                return
            self._writer.execute(f"PRAGMA synchronous = {2 if durable else 1}; BEGIN IMMEDIATE")
            self._owner, self._on_commit = threading.get_ident(), []
            try:
                yield
                self._writer.execute("COMMIT")
            finally:
                self._owner = None
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")
            for action in self._on_commit:
                action()

    def on_commit(self, action: Callable[[], None]) -> None:
        """Keep something in memory in step with the open transaction."""
        self._on_commit.append(action)

    def checkpoint(self) -> None:
        """Do in a quiet moment what a hook's commit would otherwise have to."""
        with self._reader() as reader:
            reader.wal_checkpoint()

    def scrub(self) -> None:
        """Leave no trace of deleted rows: give back free pages and empty the write-ahead log."""
        with self._writing:
            self._writer.execute("PRAGMA synchronous = 2; PRAGMA incremental_vacuum").fetchall()
            self._writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def close(self) -> None:
        with self._writing:
            while not self._readers.empty():
                self._readers.get().close()
            self._writer.close()

    @contextmanager
    def _reader(self) -> Iterator[apsw.Connection]:
        try:
            reader = self._readers.get_nowait()
        except Empty:
            reader = self._connect(self.path)
        try:
            yield reader
        finally:
            self._readers.put(reader)

    def _connect(self, path: Path) -> apsw.Connection:
        db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)
        db.pragma("key", f"raw:{self._key}")
        db.set_busy_timeout(10_000)
        db.execute(f"""
            PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
            PRAGMA journal_size_limit = {_WAL_BYTES}
        """).fetchall()
        return db

    def _create(self) -> None:
        # Built aside and moved in, so that an empty file under the real name is always damage.
        draft = self.path.with_suffix(".new")
        for leftover in self.path.parent.glob(f"{draft.name}*"):
            leftover.unlink()
        draft.touch(0o600)
        with closing(self._connect(draft)) as db:
            db.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").fetchall()
            _migrate(db, 0)
        draft.rename(self.path)

    def _upgrade(self) -> None:
        version = self._writer.pragma("user_version")
        if version > len(MIGRATIONS):
            raise AfterwordError("The vault was written by a newer Afterword; upgrade this one.")
        if version == 0:
            raise apsw.CorruptError
        backup = self.path.with_suffix(".backup")
        if version < len(MIGRATIONS):
            self._writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
            shutil.copy(self.path, backup)
            _migrate(self._writer, version)
        backup.unlink(missing_ok=True)


def _migrate(db: apsw.Connection, version: int) -> None:
    with db:
        for migration in MIGRATIONS[version:]:
            migration(db)
        db.pragma("user_version", len(MIGRATIONS))


def explain(error: Exception, path: Path) -> AfterwordError | None:
    """A storage fault in words that a person can act on."""
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return AfterwordError(
            f"The vault {path} is damaged, or its key is not the one it was made with; "
            "run `afterword doctor --repair`, or put both back from a backup."
        )
    if isinstance(error, apsw.FullError):
        return AfterwordError(f"The disk that holds {path.parent} is full; free some space.")
    if isinstance(error, apsw.IOError | apsw.ReadOnlyError | apsw.CantOpenError | OSError):
        cause = error.strerror if isinstance(error, OSError) else error
        return AfterwordError(
            f"Cannot write to {path.parent} ({cause}); check its free space and permissions."
        )
    return None

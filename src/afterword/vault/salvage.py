"""Copying what cannot be derived into a sound file, as far as it can be read."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from afterword.errors import AfterwordError
from afterword.vault import vault_file

_DERIVED = {"dirty", "memories", "entries", "passages"}
_PROBES = 100_000  # Row numbers to try past a fault, when it is not known where the table ends.
_DAMAGE = apsw.CorruptError, apsw.NotADBError, UnicodeDecodeError


class Salvaged(NamedTuple):
    records: int
    original: Path | None  # Where the damaged file is kept, if any record could not be read.


def rebuild(path: Path, key: str) -> Salvaged:
    """Nothing else may have the vault open. Every record is left waiting to be derived."""
    if not path.exists():
        raise AfterwordError(f"There is no vault at {path} to repair; put it back from a backup.")
    with vault_file.drafting(path) as draft:
        try:
            with closing(vault_file.connect(path, key)) as old:
                count, whole = _copy(old, draft, key)
        except _DAMAGE:
            count, whole = 0, False
        if not (count or whole):
            raise AfterwordError(
                f"No record in {path} can be read with this key, so it was left as it is; "
                "put the vault and its key back from a backup."
            )
        original = None if whole else Path(f"{path}.damaged-{time.time():.0f}")
        if original:
            os.link(path, original)
        # Closing has emptied these into the file. One that is left belongs to the old pages.
        for suffix in ("-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.rename(f"{path}{suffix}", f"{original or draft}{suffix}")
        draft.replace(path)
    return Salvaged(count, original)


def originals(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.name}.damaged-*"))


def _copy(old: apsw.Connection, draft: Path, key: str) -> tuple[int, bool]:
    """How many records were copied, and whether those are all."""
    with closing(vault_file.connect(draft, key)) as new:
        vault_file.lay_out(new, vault_file.format_of(old))
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        faults: set[str] = set()
        with new:
            for table in {name for (name,) in new.execute(sql)} - _DERIVED:
                marks = ", ".join("?" * len(new.execute(f"PRAGMA table_info({table})").fetchall()))
                rows = _readable(old, table, faults)
                new.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            new.execute("INSERT OR IGNORE INTO dirty (id) SELECT id FROM records ORDER BY seq")
            if last := _last_number(old, "records"):  # A record's place is never given out twice.
                new.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'records'", (last,))
        return new.execute("SELECT count(*) FROM records").get, "records" not in faults


def _readable(db: apsw.Connection, table: str, faults: set[str]) -> Iterator[list[Any]]:
    """Rows in order, going on after each page that cannot be read."""
    sql = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid"
    start, good, last = 1, 0, _last_number(db, table)
    while start <= (last or good + _PROBES):
        try:
            for good, *row in db.execute(sql, (start,)):
                start = good + 1
                yield row
            return
        except _DAMAGE:
            faults.add(table)
            start += 1


def _last_number(db: apsw.Connection, table: str) -> int:
    with suppress(*_DAMAGE):
        return db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).get or 0
    return 0

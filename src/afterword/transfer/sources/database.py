"""Another program's SQLite file, read where it lies and never changed."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from afterword.transfer.sources.source import Source

_DATABASE = b"SQLite format 3\0"
_DUMP = re.compile(r"^CREATE TABLE", re.MULTILINE | re.IGNORECASE)
_FORBIDDEN = sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_RECURSIVE


def has_columns(source: Source, table: str, *columns: str) -> bool:
    if source.head != _DATABASE and not (source.path.suffix == ".sql" and _is_dump(source)):
        return False
    with opened(source) as db:
        found = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}
    return bool(found) and found.issuperset(columns)


@contextmanager
def opened(source: Source) -> Iterator[sqlite3.Connection]:
    """In place, since a copy would lack the rows that are still in the write-ahead log."""
    real = source.head == _DATABASE
    address = f"{source.path.absolute().as_uri()}?mode=ro" if real else ":memory:"
    with closing(sqlite3.connect(address, uri=True)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        if not real:
            db.set_authorizer(_authorize)
            db.executescript(source.text())
        yield db


def rows(db: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """With whatever columns this release of the program has; none if it lacks the table."""
    if db.execute("SELECT 1 FROM pragma_table_info(?)", [table]).fetchone():
        cursor = db.execute(f'SELECT * FROM "{table}"')
        names = [column[0] for column in cursor.description]
        yield from (dict(zip(names, row, strict=True)) for row in cursor)


def _is_dump(source: Source) -> bool:
    return bool(source.head and _DUMP.search(source.text()))


def _authorize(action: int, *_: object) -> int:
    return sqlite3.SQLITE_DENY if action in _FORBIDDEN else sqlite3.SQLITE_OK

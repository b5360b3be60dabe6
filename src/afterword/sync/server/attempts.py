"""Limiting how often something is tried. The counts are in the database, so all copies agree."""

from afterword.sync.server.credentials import digest
from afterword.sync.server.database import PostgresConnection, value
from afterword.sync.server.denials import Denial

_MINUTES = 15


def spend(db: PostgresConnection, key: str, allowed: int) -> None:
    """Committed at once, and before the check, so that guesses sent together all count."""
    db.execute("DELETE FROM attempts WHERE expires < now()")
    count = value(
        db,
        """INSERT INTO attempts VALUES (%s, 1, now() + %s * interval '1 minute')
           ON CONFLICT (key_hash) DO UPDATE SET count = attempts.count + 1 RETURNING count""",
        digest(key),
        _MINUTES,
    )
    db.commit()
    if count > allowed:
        raise Denial(429, "limit", f"There were too many attempts; wait {_MINUTES} minutes.")


def refund(db: PostgresConnection, key: str) -> None:
    db.execute("UPDATE attempts SET count = count - 1 WHERE key_hash = %s", [digest(key)])
    db.commit()

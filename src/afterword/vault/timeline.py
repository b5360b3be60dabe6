"""A project's memories by session, found without reading the whole project."""

import json
import math
from collections.abc import Sequence

from afterword.vault.database import Database

_OURS = "IN (SELECT value FROM json_each(?1))"


def last_turns(
    db: Database, projects: Sequence[str], host: str, after: tuple[float, str] | None, limit: int
) -> list[tuple[float, str]]:
    """When each session last had a turn, with its id. The latest first."""
    sql = f"""SELECT time, session FROM memories AS last
              WHERE project = ?6 AND kind = 'turn' AND ?2 IN ('', host) AND time <= ?3
              AND session != '' AND (time, session) < (?3, ?4) AND NOT EXISTS (
                  SELECT 1 FROM memories WHERE session = last.session AND time >= last.time
                  AND (time > last.time OR rowid > last.rowid)
                  AND kind = 'turn' AND +project {_OURS}
              ) ORDER BY time DESC, session DESC LIMIT ?5"""
    values = json.dumps(projects), host, *(after or (math.inf, "")), limit
    # One identity at a time: with several, SQLite would sort them all before it stops.
    found = (row for project in projects for row in db.rows(sql, *values, project))
    return sorted(found, reverse=True)[:limit]


def members(db: Database, projects: Sequence[str], session: str, *, notes: bool) -> list[str]:
    """The ids of a session's turns, and of its notes if wanted. Oldest first."""
    sql = f"""SELECT id FROM memories WHERE session = ?2 AND +project {_OURS}
              AND (?3 OR kind = 'turn') ORDER BY time, rowid"""
    return [id for (id,) in db.rows(sql, json.dumps(projects), session, notes)]

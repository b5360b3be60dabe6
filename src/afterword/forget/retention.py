"""Which records the retention settings no longer allow."""

import time

from afterword.settings import Settings
from afterword.vault import marks
from afterword.vault.store import Vault


def expired(vault: Vault, settings: Settings) -> list[tuple[str, str]]:
    """Ids and versions. A turn goes whole, once its last part is too old, unless it is pinned."""
    found: list[tuple[str, str]] = []
    if settings.keep_turns_days:
        sql = """SELECT id, version FROM records WHERE id IN (
                     SELECT id FROM records WHERE kind = 'turn'
                     GROUP BY id HAVING max(body ->> 'time') < ?)"""
        found += vault.db.rows(sql, _before(settings.keep_turns_days))
    if settings.keep_output_days:
        sql = """SELECT id, version FROM records
                 WHERE kind = 'turn' AND body ->> 'output' != '' AND body ->> 'time' < ?"""
        found += vault.db.rows(sql, _before(settings.keep_output_days))
    pinned = marks.marked(vault, "pinned")
    return sorted({(id, version) for id, version in found if id not in pinned})


def _before(days: float) -> float:
    return time.time() - days * 86_400

"""When each host last captured and recalled, which is how `doctor` knows that hooks really run."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from afterword.memory import Event
from afterword.protocol.health import Activity
from afterword.vault.records import Kind
from afterword.vault.store import Vault

ACTIVITY = Kind("activity", Activity)
_PRECISION = timedelta(seconds=30)


def note(vault: Vault, event: Event, *, captured: bool, recalled: bool) -> None:
    happened = {"last_capture": captured, "last_recall": recalled}
    if event.kind not in ("prompt", "answer") or not any(happened.values()):
        return
    now = datetime.now(UTC).replace(microsecond=0)
    known = vault.local.get(ACTIVITY, event.host) or Activity(event.host)
    stale = {
        name: now
        for name, did in happened.items()
        if did and not (getattr(known, name) and abs(now - getattr(known, name)) < _PRECISION)
    }
    if stale:
        with vault.db.transaction(durable=False):
            vault.local.put(ACTIVITY, event.host, replace(known, **stale))

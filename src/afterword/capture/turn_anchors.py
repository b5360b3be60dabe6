"""Noting the state in which a turn leaves the files that it changed or speaks of."""

from collections.abc import Sequence

from msgspec.structs import replace

from afterword.capture import policy
from afterword.memory import Event
from afterword.repo import anchors
from afterword.settings import Settings

KINDS = "edit", "answer", "interrupt"  # An edit too, since a turn may never end.


def anchored(
    event: Event, settings: Settings, earlier: Sequence[Event] = (), *, seconds: float = 0.0
) -> Event:
    """`earlier` holds the other parts of its turn, as far as they are known."""
    assert event.place
    if event.kind not in KINDS:
        return event
    parts = [event] if event.kind == "edit" else [event, *earlier]
    changed = dict.fromkeys(policy.relative(part, file) for part in parts for file in part.files)
    said = (part.text for part in parts if part.kind in ("prompt", "answer", "finding"))
    found = anchors.find(
        event.place, "\n".join(said), [*changed], hides=settings.hides, seconds=seconds
    )
    return replace(event, anchors=found)

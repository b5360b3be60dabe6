"""Holding a record from elsewhere to the rules that this vault keeps for its own."""

import msgspec
from msgspec.structs import replace

from afterword.capture import gaps, policy
from afterword.capture.intake import expired
from afterword.memory import Event, Note, Place
from afterword.settings import Settings
from afterword.transfer.records.validation import Unfit
from afterword.vault.records import TOMBSTONE, Record
from afterword.vault.store import Vault


def fate(
    vault: Vault, settings: Settings, record: Record, body: object, *, synced: bool = False
) -> str:
    """Either "stored", if it may be, or why not."""
    present = vault.records.kinds_by_version(record.id)
    if record.kind == TOMBSTONE:
        return "known" if TOMBSTONE in present.values() else "stored"
    if TOMBSTONE in present.values():
        return "forgotten"
    if set(present.values()) - {record.kind}:
        raise Unfit("its id belongs to a record of another kind")
    if record.version in present:
        return "known"
    if isinstance(body, Note) and vault.records.any_buried(list(body.sources)):
        return "forgotten"
    if synced and isinstance(body, Event | Note):
        return _of_synced(vault, settings, body)
    if isinstance(body, Event):
        return _of_part(vault, settings, body)
    return _of_note(vault, settings, body) if isinstance(body, Note) else "stored"


def refiled(record: Record, body: object, place: Place) -> tuple[Record, object]:
    """The same memory under another project."""
    if not isinstance(body, Event | Note):
        return record, body
    plain = msgspec.json.decode(record.body)
    plain["place"] |= {"project": place.project, "name": place.name, "root": place.root}
    text = msgspec.json.encode(plain).decode()
    return replace(record, body=text), msgspec.json.decode(text, type=type(body))


def forgets(gap: gaps.Gap, said: Event | Note) -> bool:
    """Aliases do not count: a project that was joined to the forgotten one later must stay."""
    project = said.project if isinstance(said, Note) else said.place and said.place.project
    return (
        gap.reason == "forgotten"
        and gap.start <= said.time <= (gap.end or 0)
        and gap.session in ("", said.session)
        and gap.project in ("", project)
    )


def _of_synced(vault: Vault, settings: Settings, said: Event | Note) -> str:
    """Pauses and capture settings say what this machine records, not what another one did."""
    if any(forgets(gap, said) for gap in vault.records.latest(gaps.GAP).values()):
        return "forgotten"
    return "expired" if isinstance(said, Event) and expired(said, settings) else "stored"


def _of_part(vault: Vault, settings: Settings, part: Event) -> str:
    assert part.place
    if policy.excluded(part.place, settings):
        return "excluded"
    if gaps.paused(vault, part.place.project):
        return "paused"
    if reason := gaps.covering(vault, part, live=False):
        return reason
    if gaps.off_the_record(vault, part.session, part.time):
        return "off the record"
    if expired(part, settings):
        return "expired"
    # How much is captured from now on says nothing about history. What is never recorded does.
    never = replace(settings, capture="full", capture_scripted=True)
    return "stored" if policy.permitted(replace(part, cwd=part.place.root), never) else "not kept"


def _of_note(vault: Vault, settings: Settings, note: Note) -> str:
    if not note.personal and policy.excluded(note.place, settings):
        return "excluded"
    if not note.personal and gaps.paused(vault, note.project):
        return "paused"
    # A person can save a note during a pause, so only forgetting counts against one.
    for gap in vault.records.latest(gaps.GAP).values():
        if (
            gap.reason == "forgotten"
            and gap.start <= note.time <= (gap.end or note.time)
            and gap.session in ("", note.session)
            and (not gap.project or note.project in vault.projects.group(gap.project))
        ):
            return "forgotten"
    return "stored"

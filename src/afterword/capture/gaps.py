"""Stretches of time that must stay out of the vault, however their events arrive."""

import math
import time
from typing import Literal

from msgspec.structs import replace

from afterword.capture import spooler
from afterword.memory import Event, Plain, make_id
from afterword.vault.records import Kind
from afterword.vault.store import Vault

Reason = Literal["paused", "capture off", "forgotten"]


class Gap(Plain, frozen=True):
    reason: Reason
    start: float
    end: float | None = None
    project: str = ""  # Empty for all, as is the next.
    session: str = ""


class OffRecordSwitch(Plain, frozen=True):
    """The moment at which a session went off the record, or back on it."""

    session: str
    time: float
    off: bool


GAP = Kind("gap", Gap)
DISCRETION = Kind("discretion", OffRecordSwitch)


def add(vault: Vault, gap: Gap) -> None:
    vault.records.put(
        GAP, make_id("gap", gap.reason, gap.project, gap.session, str(gap.start)), gap
    )


def begin(vault: Vault, reason: Reason, project: str = "", at: float | None = None) -> bool:
    if _open(vault, reason, project):
        return False
    add(vault, Gap(reason, at or time.time(), project=project))
    publish(vault)
    return True


def end(vault: Vault, reason: Reason, project: str = "", at: float | None = None) -> bool:
    if not (gaps := _open(vault, reason, project)):
        return False
    for id, gap in gaps.items():
        vault.records.put(GAP, id, replace(gap, end=max(at or time.time(), gap.start)))
    publish(vault)
    return True


def follow_setting(vault: Vault, *, capture_off: bool) -> None:
    """The gap begins or ends when the settings file was saved, which may be a while ago."""
    file = vault.paths.settings
    saved = min(file.stat().st_mtime, time.time()) if file.exists() else None
    if capture_off:
        begin(vault, "capture off", at=saved)
    else:
        end(vault, "capture off", at=saved)


def paused_projects(vault: Vault) -> set[str]:
    """With the empty name if everything is."""
    gaps = (g for g in vault.records.latest(GAP).values() if g.reason == "paused" and g.end is None)
    return {project for gap in gaps for project in vault.projects.group(gap.project)}


def paused(vault: Vault, project: str) -> bool:
    return not paused_projects(vault).isdisjoint(("", project))


def publish(vault: Vault) -> None:
    spooler.publish_pauses(vault.paths, paused_projects(vault))


def covering(vault: Vault, event: Event, *, live: bool) -> Reason | None:
    """Why an event must stay out, if it must.

    A live event has only just happened, so a clock that jumps back neither lifts a pause nor
    brings an old one back.
    """
    assert event.place
    for gap in vault.records.latest(GAP).values():
        if gap.session not in ("", event.session):
            continue
        if live and not gap.session:
            inside = gap.end is None or gap.start <= event.time <= gap.end <= time.time()
        else:
            inside = gap.start <= event.time <= (math.inf if gap.end is None else gap.end)
        if inside and (not gap.project or event.place.project in vault.projects.group(gap.project)):
            return gap.reason
    return None


def off_the_record(vault: Vault, session: str, at: float = math.inf, *, live: bool = False) -> bool:
    """With `live`, a wish dated in the future counts too: the clock has jumped back since."""
    future = time.time() if live else math.inf
    marks = (m for m in vault.records.latest(DISCRETION).values() if m.session == session)
    before = [(mark.time, mark.off) for mark in marks if not at < mark.time <= future]
    return bool(before) and max(before)[1]


def _open(vault: Vault, reason: Reason, project: str) -> dict[str, Gap]:
    group = vault.projects.group(project)
    return {
        id: gap
        for id, gap in vault.records.latest(GAP).items()
        if gap.reason == reason and gap.end is None and gap.project in group
    }

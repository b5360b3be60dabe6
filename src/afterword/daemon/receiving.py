"""Adding records that were written elsewhere, and so are not trusted."""

from collections.abc import Callable, Sequence
from functools import cache

import msgspec

from afterword.capture import gaps
from afterword.daemon import purging
from afterword.daemon.core import Core
from afterword.export import admitting, vetting
from afterword.forgetting import finding
from afterword.forgetting.traces import Target
from afterword.memory import Place
from afterword.protocol.records import Added, Portable
from afterword.vault.projects import ALIAS
from afterword.vault.records import TOMBSTONE, Record


def receive(
    core: Core,
    given: Sequence[Portable],
    *,
    refile: Place | None = None,
    dry_run: bool = False,
    synced: bool = False,
) -> Added:
    """In any order and any number of times. A tombstone does all that a forget here would.

    What is `synced` comes page by page, and `purging.finish` is for the caller to run at the end.
    """
    vault = core.vault
    fates, faults, new = _judge(core, given, refile, synced)
    doomed = {r.id for r in new if r.kind == TOMBSTONE and vault.records.kinds_by_version(r.id)}
    if synced:
        doomed |= _overtaken(core, new)
    forgotten = sum(vault.memories.get(id) is not None for id in doomed)
    if dry_run:
        return Added(fates, faults, forgotten)
    if doomed:
        tombstones = [r for r in new if r.kind == TOMBSTONE and r.id in doomed]
        purging.purge(core, Target(ids=frozenset(doomed)), tombstones=tombstones, wipe=not synced)
    vault.records.add(new)
    if any(record.kind in (gaps.GAP.name, ALIAS.name) for record in new):
        if core.settings.capture != "off":  # Whether it is off now is for our settings to say.
            gaps.end(vault, "capture off")
        gaps.publish(vault)
    core.worker.wake()
    return Added(fates, faults, forgotten)


def _overtaken(core: Core, new: Sequence[Record]) -> set[str]:
    """What we hold of a project or session that was forgotten by a device which never had it."""
    ranges = [msgspec.json.decode(r.body, type=gaps.Gap) for r in new if r.kind == gaps.GAP.name]
    if not ranges:
        return set()
    return set(finding.where(core.vault, lambda s: any(admitting.forgets(g, s) for g in ranges)))


def _judge(
    core: Core, given: Sequence[Portable], refile: Place | None, synced: bool
) -> tuple[list[str], dict[int, str], list[Record]]:
    clean: Callable[[str], str] = cache(core.gate.clean)  # Field names and places repeat.
    fates: list[str] = []
    faults: dict[int, str] = {}
    new: dict[tuple[str, str], Record] = {}
    kinds: dict[str, str] = {}
    for at, portable in enumerate(given):
        core.traffic.give_way()
        try:
            record, body = vetting.vet(portable, clean)
            if record.kind != TOMBSTONE and kinds.setdefault(record.id, record.kind) != record.kind:
                raise vetting.Unfit("its id belongs to a record of another kind")
            if refile:
                record, body = admitting.refiled(record, body, refile)
            key = record.id, record.version
            fate = (
                "known"
                if key in new
                else admitting.fate(core.vault, core.settings, record, body, synced=synced)
            )
        except vetting.Unfit as fault:
            fate, faults[at] = "invalid", str(fault)
        if fate == "stored":
            new[key] = record
        fates.append(fate)
    return fates, faults, list(new.values())

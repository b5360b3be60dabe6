import os
import time
from collections.abc import Iterator

from msgspec.structs import replace

from afterword import __version__, settings, trouble
from afterword.capture import gaps, policy
from afterword.daemon.activity import ACTIVITY
from afterword.daemon.requests.call import Call, handler
from afterword.errors import AfterwordError, LockedError
from afterword.git import identity
from afterword.paths import Paths
from afterword.protocol.health import Diagnose, Finding, GetStatus, Spent, Status
from afterword.vault import keys, spool
from afterword.vault.memories import Selection

_RECENT_SECONDS = 86_400


@handler
def status(call: Call, request: GetStatus) -> Status:
    paths, place = call.daemon.paths, identity.locate(request.cwd)
    current = settings.load_or_default(paths.settings)
    problem: AfterwordError | None = None
    try:
        core = call.core
    except AfterwordError as error:
        problem = error
    known = Status(
        version=__version__,
        pid=os.getpid(),
        project=place.project,
        project_name=place.name,
        locked=isinstance(problem, LockedError),
        excluded=policy.excluded(place, current),
        key=_key(paths),
        model=current.model,
        pending=spool.count(paths),
        problem=str(problem or ""),
    )
    if problem:
        return known
    known = replace(known, paused=gaps.paused(core.vault, place.project))
    if request.agent and (known.paused or known.excluded):
        return known
    pending, projects = known.pending + core.indexer.pending, call.projects
    session = core.sessions.latest(projects)
    faults = trouble.recent(paths, 3600)
    return replace(
        known,
        project=projects[0],
        pending=pending,
        words_only="" if core.index.encoder else core.models.problem,
        turns=core.vault.memories.count(Selection(projects=projects, kind="turn")),
        notes=core.vault.memories.count(Selection(projects=projects, kind="note")),
        spent=session
        and Spent(session.last_spent, current.prompt_budget, session.spent, current.session_budget),
        hosts=tuple(core.vault.local.all(ACTIVITY).values()),
        last_error=faults[-1][1] if faults else "",
    )


@handler
def diagnose(call: Call, request: Diagnose) -> list[Finding]:
    paths = call.daemon.paths
    try:
        findings = list(_of_vault(call))
    except AfterwordError as error:
        findings = [Finding.of("vault", error)]
    return [*findings, *_of_files(paths)]


def _key(paths: Paths) -> str:
    try:
        return keys.read(paths).wrap
    except AfterwordError:
        return "missing"


def _of_vault(call: Call) -> Iterator[Finding]:
    core, paths = call.core, call.daemon.paths
    damage = core.vault.db.value("PRAGMA quick_check(1)")
    yield Finding(
        "vault", damage == "ok", f"{paths.vault}: {damage}", "Run `afterword doctor --repair`."
    )
    key = _key(paths)
    yield Finding("key", key != "missing", key, f"Put {paths.key} back from a backup.")
    loaded = core.models.encoder(core.index.model, 5) is not None
    detail = core.index.model if loaded else f"Recall runs on words alone. {core.models.problem}"
    yield Finding("model", loaded, detail, "Connect to the network and run `afterword install`.")
    for activity in core.vault.local.all(ACTIVITY).values():
        when = [
            f"last {what} {f'{moment.astimezone():%Y-%m-%d %H:%M}' if moment else 'never'}"
            for what, moment in (
                ("capture", activity.last_capture),
                ("recall", activity.last_recall),
            )
        ]
        yield Finding(f"{activity.host} activity", True, ", ".join(when))


def _of_files(paths: Paths) -> Iterator[Finding]:
    try:
        unknown = sorted(
            set(settings.read(paths.settings)) - set(settings.Settings.__struct_fields__)
        )
    except AfterwordError:
        unknown = []  # Reported as the reason that the vault is closed.
    if unknown:
        detail = f"{paths.settings} has unknown settings: {', '.join(unknown)}."
        yield Finding("settings", False, detail, "Correct them; `afterword config` lists all.")
    waiting, bad = spool.waiting(paths), spool.unreadable(paths)
    stuck = bool(waiting) and waiting[0].stat().st_mtime < time.time() - 60
    yield Finding("spool", not stuck, f"{len(waiting)} waiting", "They go in once the vault opens.")
    if bad:
        detail = f"{len(bad)} unreadable files were set aside."
        yield Finding("spool", False, detail, f"Delete {paths.spool}/*.bad.")
    faults = trouble.recent(paths, _RECENT_SECONDS)
    detail = (
        f"{len(faults)} in the last day, the latest while {faults[-1][1]}" if faults else "none"
    )
    yield Finding(
        "errors", not faults, detail, f"Read {paths.errors}, and delete it once resolved."
    )

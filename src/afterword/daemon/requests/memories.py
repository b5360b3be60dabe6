import math
from datetime import UTC, datetime

from afterword import limits
from afterword.daemon.requests.call import Call, handler
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Memory, Note
from afterword.notes import marks
from afterword.protocol.memories import Detail, Filter, List, Read, Search, Summary
from afterword.search import dates, finding
from afterword.search.passages import KINDS
from afterword.vault.memories import Selection

_MOST_RESULTS = 10_000


@handler
def search(call: Call, request: Search) -> list[Summary]:
    limits.require("query", request.query, limits.QUERY_CHARS)
    _check_page(request.limit, request.offset)
    query = call.core.gate.clean(request.query)
    chosen = selection(call, request.filter)
    matches = finding.find(
        call.vault, call.core.index, query, chosen, request.offset + request.limit
    )
    return [summary(call, match.memory, match.text) for match in matches[request.offset :]]


@handler
def list_newest(call: Call, request: List) -> list[Summary]:
    _check_page(request.limit, request.offset)
    newest = call.vault.memories.newest(
        selection(call, request.filter), request.limit, request.offset
    )
    return [summary(call, memory) for memory in newest]


@handler
def read(call: Call, request: Read) -> Detail:
    memory = call.memory(request.id)
    versions = marks.history(call.vault, memory) if isinstance(memory, Note) else []
    history = [summary(call, note) for note in versions if note.id != memory.id]
    return Detail(summary(call, memory), memory, history)


def selection(call: Call, wanted: Filter) -> Selection:
    if wanted.kind not in ("", "note", *KINDS):
        raise AfterwordError(f"There is no such kind; choose from note, {', '.join(KINDS)}.")
    projects = call.all_projects() if wanted.all_projects else list(call.projects)
    return Selection(
        projects=projects * (wanted.scope != "personal") + [PERSONAL] * (wanted.scope != "project"),
        kind=wanted.kind,
        host=wanted.host,
        session=wanted.session,
        since=dates.moment(wanted.since) if wanted.since else -math.inf,
        until=dates.moment(wanted.until, end=True) if wanted.until else math.inf,
    )


def summary(call: Call, memory: Memory, text: str | None = None) -> Summary:
    vault, note = call.vault, memory if isinstance(memory, Note) else None
    return Summary(
        id=memory.id,
        kind="note" if note else "turn",
        time=datetime.fromtimestamp(int(memory.time), UTC),
        text=memory.text if text is None else text,
        project=vault.projects.group(memory.project)[0],
        project_name=PERSONAL if memory.project == PERSONAL else memory.place.name,
        scope="personal" if memory.project == PERSONAL else "project",
        host=memory.host,
        session=memory.session,
        branch=memory.place.branch,
        commit=memory.place.commit,
        note_kind=note.note_kind if note else None,
        by=note.by if note else None,
        author=memory.author or None,
        pinned=bool(marks.value(vault, memory.id, "pinned")),
        muted=bool(marks.value(vault, memory.id, "muted")),
        replaced_by=marks.replaced_by(vault, note) or None if note else None,
    )


def _check_page(limit: int, offset: int) -> None:
    if not 0 < limit <= _MOST_RESULTS or not 0 <= offset < 2**31:
        raise AfterwordError(f"The limit goes from 1 to {_MOST_RESULTS:,}; choose one in between.")

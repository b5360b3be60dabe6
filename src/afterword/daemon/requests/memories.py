import math
import os
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from afterword import limits
from afterword.daemon.requests.call import Call, handler
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Memory, Note
from afterword.notes import marks
from afterword.privacy.printable import printable
from afterword.protocol.memories import Detail, Filter, List, Read, Search, Summary
from afterword.recall import corrections
from afterword.recall.bearings import Bearings
from afterword.search import dates, finding
from afterword.search.finding import Match
from afterword.search.passages import KINDS
from afterword.vault.memories import Selection

_MOST_RESULTS = 10_000
_RUNNERS_UP = 10  # They may overtake a match whose code is gone, or that is of another package.
_MOST_CORRECTIONS = 3  # In a row.
_GIT_SECONDS = 3.0

_BEARINGS: WeakKeyDictionary[Call, Bearings] = WeakKeyDictionary()


@handler
def search(call: Call, request: Search) -> list[Summary]:
    if request.query or not request.file:
        limits.require("query", request.query, limits.QUERY_CHARS)
    _check_page(request.limit, request.offset)
    vault, index, end = call.vault, call.core.index, request.offset + request.limit
    chosen = selection(call, request.filter)
    files = _names(call, request.file) if request.file else set()
    if request.query:
        query = call.core.gate.clean(request.query)
        matches = finding.find(vault, index, query, chosen, end + _RUNNERS_UP, files)
        matches.sort(key=lambda match: -match.score - _bearings(call).of(match.memory).merit)
        matches = _corrections_first(call, matches[:end], chosen)
    else:
        matches = finding.story(vault, index, files, chosen, end)
    return [summary(call, match.memory, match.text) for match in matches[request.offset : end]]


def _names(call: Call, file: str) -> set[str]:
    root = call.place.root
    path = os.path.realpath(os.path.join(root, call.place.folder, printable(file)))
    if os.path.isdir(path) or not path.startswith(os.path.join(root, "")):
        raise AfterwordError(
            "That path is no file of this project; name one, or change to its own."
        )
    return _bearings(call).checkout.names_of(os.path.relpath(path, root))


def _corrections_first(call: Call, matches: list[Match], chosen: Selection) -> list[Match]:
    by_id, ordered = {match.memory.id: match for match in matches}, dict[str, Match]()
    for match in matches:
        chain = [match]
        while len(chain) <= _MOST_CORRECTIONS:
            later = corrections.by_person(call.vault, chain[-1].memory)
            if not later or later.time >= chosen.until:
                break
            chain.append(by_id.get(later.id) or Match(later, later.text, match.score))
        for each in reversed(chain):
            ordered.setdefault(each.memory.id, each)
    return list(ordered.values())


def _bearings(call: Call) -> Bearings:
    if call not in _BEARINGS:
        _BEARINGS[call] = Bearings(call.vault, call.place, seconds=_GIT_SECONDS)
    return _BEARINGS[call]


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
    personal = [PERSONAL] * (PERSONAL in call.scopes)
    return Selection(
        projects=projects * (wanted.scope != "personal") + personal * (wanted.scope != "project"),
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
        remarks=_remarks(call, memory),
    )


def _remarks(call: Call, memory: Memory) -> tuple[str, ...]:
    correction = corrections.by_person(call.vault, memory)
    corrected = [corrections.remark(correction)] if correction else []
    return tuple(map(printable, (*_bearings(call).of(memory).remarks, *corrected)))


def _check_page(limit: int, offset: int) -> None:
    if not 0 < limit <= _MOST_RESULTS or not 0 <= offset < 2**31:
        raise AfterwordError(f"The limit goes from 1 to {_MOST_RESULTS:,}; choose one in between.")

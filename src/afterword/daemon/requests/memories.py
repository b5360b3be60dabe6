import math
import os

from afterword import limits
from afterword.daemon.requests.call import Call, handler
from afterword.daemon.requests.summaries import summary
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Note
from afterword.notes import marks
from afterword.privacy.printable import printable
from afterword.protocol.memories import Detail, Filter, List, Read, Search, Summary
from afterword.recall import corrections
from afterword.search import dates, finding
from afterword.search.finding import Result
from afterword.search.passages import KINDS
from afterword.vault.memories import Selection

_RUNNERS_UP = 10  # They may overtake a match whose code is gone, or that is of another package.
_MOST_CORRECTIONS = 3  # In a row.


@handler
def search(call: Call, request: Search) -> list[Summary]:
    if request.query or not request.file:
        limits.require("query", request.query, limits.QUERY_CHARS)
    limits.require_page(request.limit, request.offset)
    vault, index, end = call.vault, call.core.index, request.offset + request.limit
    chosen = _selection(call, request.filter)
    files = _names(call, request.file) if request.file else set()
    if request.query:
        query = call.core.gate.clean(request.query)
        matches = finding.find(vault, index, query, chosen, end + _RUNNERS_UP, files)
        matches.sort(key=lambda match: -match.score - call.bearings.of(match.memory).merit)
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
    return call.bearings.checkout.names_of(os.path.relpath(path, root))


def _corrections_first(call: Call, matches: list[Result], chosen: Selection) -> list[Result]:
    by_id, ordered = {match.memory.id: match for match in matches}, dict[str, Result]()
    for match in matches:
        chain = [match]
        while len(chain) <= _MOST_CORRECTIONS:
            later = corrections.by_person(call.vault, chain[-1].memory)
            if not later or later.time >= chosen.until:
                break
            chain.append(by_id.get(later.id) or Result(later, later.text, match.score))
        for each in reversed(chain):
            ordered.setdefault(each.memory.id, each)
    return list(ordered.values())


@handler
def list_newest(call: Call, request: List) -> list[Summary]:
    limits.require_page(request.limit, request.offset)
    newest = call.vault.memories.newest(
        _selection(call, request.filter), request.limit, request.offset
    )
    return [summary(call, memory) for memory in newest]


@handler
def read(call: Call, request: Read) -> Detail:
    memory = call.memory(request.id)
    versions = marks.history(call.vault, memory) if isinstance(memory, Note) else []
    history = [summary(call, note) for note in versions if note.id != memory.id]
    return Detail(summary(call, memory), memory, history)


def _selection(call: Call, wanted: Filter) -> Selection:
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

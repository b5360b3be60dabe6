import re

from starlette.responses import Response

from afterword.errors import AfterwordError
from afterword.protocol.browse import ListSessions, ReadSession
from afterword.web.visit import Visit

_SESSIONS_PER_PAGE, _TURNS_PER_PAGE = 20, 15


def timeline(visit: Visit) -> Response:
    if not re.fullmatch(r"(-?[0-9]{1,12}\.[0-9]+)?", visit["before"]):
        raise AfterwordError("There is no such page; start from the first.")
    after = (float(visit["before"]), visit["after"]) if visit["before"] else None
    found = visit.ask(ListSessions(visit["host"], _SESSIONS_PER_PAGE + 1, after))
    more = len(found) > _SESSIONS_PER_PAGE
    return visit.page("sessions", sessions=found[:_SESSIONS_PER_PAGE], more=more)


def one(visit: Visit) -> Response:
    offset = visit.offset(_TURNS_PER_PAGE)
    transcript = visit.ask(ReadSession(visit["id"], _TURNS_PER_PAGE, offset, visit["at"]))
    if not (visit["id"] and transcript.memories):
        raise AfterwordError("Nothing of that session is remembered here; choose another.")
    return visit.page(
        "session",
        transcript=transcript,
        number=transcript.offset // _TURNS_PER_PAGE + 1,
        more=transcript.offset + _TURNS_PER_PAGE < transcript.total,
    )

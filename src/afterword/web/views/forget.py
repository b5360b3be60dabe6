from starlette.responses import Response

from afterword.errors import AfterwordError
from afterword.protocol.forget import Forget
from afterword.protocol.memories import Read
from afterword.web.visit import Visit

_MOST_SELECTED = 100


def selected(visit: Visit) -> tuple[str, ...]:
    ids = tuple(dict.fromkeys(visit.form.getlist("id")))
    if not 0 < len(ids) <= _MOST_SELECTED:
        raise AfterwordError(f"Select from 1 to {_MOST_SELECTED} memories; nothing was changed.")
    return ids


def forget(visit: Visit) -> Response:
    """Asks first. All go in one request, since each request writes the whole vault again."""
    session = visit["session"]
    ids = () if session else selected(visit)
    if not visit["confirm"]:
        memories = [visit.ask(Read(id)).summary for id in ids]
        return visit.page("forget", memories=memories, copies=0)
    doomed = visit.ask(Forget(ids=ids, session=session, confirm=True))
    project = visit.project
    visit.enter(project)
    if doomed.copies:
        return visit.page("forget", memories=doomed.copies, copies=doomed.copy_count)
    return visit.back("deleted") if visit.project == project else visit.go("/", done="deleted")

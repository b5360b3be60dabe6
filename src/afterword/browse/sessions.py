"""A project's sessions, and the turns of one."""

from datetime import UTC, datetime

from afterword.browse.summaries import summary
from afterword.browse.viewer import Viewer
from afterword.memory import PERSONAL, Turn
from afterword.privacy.printable import one_line
from afterword.protocol.browse import (
    ListSessions,
    Outline,
    ReadSession,
    Transcript,
)
from afterword.protocol.memories import Detail
from afterword.vault import timeline

_PROMPTS, _PROMPT_CHARS = 3, 200


def list_sessions(request: ListSessions, viewer: Viewer) -> list[Outline]:
    db, outlines = viewer.vault.db, []
    for cursor in timeline.last_turns(
        db, viewer.projects, request.host, request.after, request.limit
    ):
        end, session = cursor
        ids = timeline.members(db, viewer.projects, session, notes=False)
        if turns := [
            m for m in map(viewer.vault.memories.get, ids[:_PROMPTS]) if isinstance(m, Turn)
        ]:
            outline = Outline(
                session=session,
                host=turns[0].host,
                branch=turns[0].place.branch,
                start=datetime.fromtimestamp(int(turns[0].time), UTC),
                end=datetime.fromtimestamp(int(end), UTC),
                turns=len(ids),
                prompts=tuple(one_line(turn.prompt or turn.text, _PROMPT_CHARS) for turn in turns),
                cursor=cursor,
            )
            outlines.append(outline)
    return outlines


def read_session(request: ReadSession, viewer: Viewer) -> Transcript:
    ids = timeline.members(
        viewer.vault.db, [*viewer.projects, PERSONAL], request.session, notes=True
    )
    offset, limit = request.offset, max(request.limit, 1)
    if request.holding in ids:
        offset = ids.index(request.holding) // limit * limit
    found = filter(None, map(viewer.vault.memories.get, ids[offset:][:limit]))
    return Transcript(tuple(Detail(summary(viewer, m, ""), m, []) for m in found), offset, len(ids))

"""What every change to the notes goes through: who may make it, and who hears of it."""

import os
import time
from collections.abc import Sequence
from typing import Any

from afterword.browse.viewer import Viewer
from afterword.capture import gaps
from afterword.capture.backlog import Backlog
from afterword.errors import AfterwordError
from afterword.memory import Note
from afterword.privacy.printable import one_line
from afterword.protocol.notes import Writing
from afterword.vault import marks
from afterword.vault.sessions import Session

INDEX_SECONDS = 2.0
_ID_CHARS = 200


class Writer:
    """The sender of a change. An agent that is to keep something out of memory is refused."""

    def __init__(self, request: Writing[Any], viewer: Viewer, backlog: Backlog) -> None:
        self.viewer, self.vault, self._backlog = viewer, viewer.vault, backlog
        self._agent, self._host = request.agent, request.host
        self._id = one_line(request.session, _ID_CHARS)
        self._session: Session | None = None
        if not request.agent:
            return
        sessions = self.vault.sessions.calling(viewer.projects, self._host, self._id)
        self._session = sessions[0] if sessions else None
        if any(gaps.off_the_record(self.vault, id) for id in {self._id, *(s.id for s in sessions)}):
            raise AfterwordError(
                "This session is off the record, so nothing was saved; "
                'the person can end that by saying "back on the record".'
            )
        if any(s.answering and self.vault.records.buried(s.turn) for s in sessions):
            raise AfterwordError(
                "The person asked that this turn is not remembered, so nothing was saved; go on."
            )

    def blank(self) -> Note:
        """A new note with all that does not depend on what it says."""
        session = self._session
        return Note(
            id=os.urandom(16).hex(),
            time=time.time(),
            place=self.viewer.place,
            text="",
            by="agent" if self._agent else "person",
            host=session.host if session else self._host,
            session=session.id if session else self._id,
            turn=session.turn if session else "",
        )

    def own(self, id: str) -> str:
        """The whole id of a memory that the sender may change."""
        memory = self.viewer.memory(id)
        if self._agent and memory.project not in self.viewer.scopes:
            raise AfterwordError("That memory belongs to another project; change it from there.")
        return memory.id

    def current(self, id: str) -> Note:
        return marks.require_current(self.vault, self.own(id))

    def finish(self, saved: Sequence[Note] = (), *, new: bool = True) -> None:
        """Make the change searchable, and have the session's next hook tell the person."""
        if self._session and saved:
            self.vault.sessions.note_saved(self._session, [note.id for note in saved if new])
        self._backlog.catch_up(INDEX_SECONDS, everything=True, first=[note.id for note in saved])

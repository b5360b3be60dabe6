"""Where the work on a project stands."""

from datetime import datetime

from msgspec import Struct

from afterword.protocol import Request


class Thread(Struct, frozen=True, kw_only=True):
    """One session's work."""

    id: str  # Of its latest turn.
    host: str
    session: str
    time: datetime
    branch: str
    worktree: str
    goal: str


class Failure(Struct, frozen=True):
    command: str
    error: str


class Handoff(Thread, frozen=True, kw_only=True):
    last_prompt: str
    answers: list[str]  # The latest last.
    unanswered: bool  # The last prompt never got its answer.
    open_tasks: list[str]
    files: list[str]
    failing: list[Failure]
    candidates: list[Thread]  # Other sessions that may be the one meant.


class GetHandoff(Request[Handoff], frozen=True):
    session: str = ""

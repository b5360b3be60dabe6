"""What recall did, and why."""

from datetime import datetime

from msgspec import Struct

from afterword.protocol import Request


class Verdict(Struct, frozen=True):
    id: str
    reason: str
    score: float
    text: str


class Recall(Struct, frozen=True, kw_only=True):
    time: datetime
    project: str
    host: str
    session: str
    turn: str
    prompt: str
    context: str  # Exactly what the model was given.
    skipped: str  # Why nothing was looked up, if that was so.
    milliseconds: float
    injected: list[Verdict]
    passed_over: list[Verdict]


class ListRecalls(Request[list[Recall]], frozen=True):
    """Newest first."""

    session: str = ""
    limit: int = 1
    offset: int = 0


class TryPrompt(Request[Recall], frozen=True):
    """What a new session would be given. Nothing is stored."""

    prompt: str

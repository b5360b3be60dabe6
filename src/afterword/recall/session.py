"""What one agent's context already holds, and what we have spent on it."""

import threading
from collections import OrderedDict
from typing import ClassVar

from msgspec import Struct, field

from afterword.memory import Event, make_id
from afterword.vault.local import Local
from afterword.vault.records import Kind

_KEPT_DAYS = 14
_MOST_KEPT = 2_000
_MOST_LIVE = 200


class Session(Struct, kw_only=True, omit_defaults=True, dict=True):
    """Kept for each host, session and sub-agent. It holds ids and counts, and nobody's words."""

    host: str
    id: str
    agent: str = ""
    project: str = ""
    turn: str = ""  # The id of the latest.
    active: float = 0.0
    turns: int = 0
    compacted: float = 0.0  # Its own turns from before then are gone from the context.
    shown: dict[str, list[int]] = field(default_factory=dict)  # Passages, by memory.
    spent: int = 0  # Characters injected,
    last_spent: int = 0  # and those at the latest prompt.
    recalls: int = 0
    said: set[str] = field(default_factory=set)  # What is said only once in a session.
    answered: dict[str, float] = field(default_factory=dict)  # The latest events, and when.

    last_prompt: ClassVar[str] = ""  # Set on the instance, and so never stored.

    def first_time(self, what: str) -> bool:
        new = what not in self.said
        self.said.add(what)
        return new


SESSION = Kind("session", Session)


class Sessions:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._live: OrderedDict[str, Session] = OrderedDict()
        self.lock = threading.RLock()

    def of(self, event: Event) -> Session:
        key = make_id(event.host, event.session, event.agent)
        with self.lock:
            if key not in self._live:
                new = Session(host=event.host, id=event.session, agent=event.agent)
                self._live[key] = self._local.get(SESSION, key) or new
                if len(self._live) > _MOST_LIVE:
                    self._live.popitem(last=False)
            self._live.move_to_end(key)
            return self._live[key]

    def latest(self, projects: tuple[str, ...], host: str = "", id: str = "") -> Session | None:
        """The session that was last active in a project."""
        with self.lock:
            candidates = list(self._live.values()) or list(self._local.all(SESSION).values())
        fitting = (
            s
            for s in candidates
            if s.project in projects and not s.agent and host in ("", s.host) and id in ("", s.id)
        )
        return max(fitting, key=lambda session: session.active, default=None)

    def save(self, session: Session) -> None:
        self._local.put(SESSION, make_id(session.host, session.id, session.agent), session)

    def end(self, session: Session) -> None:
        """A resumed session still has what was injected, so only that is kept, until it expires."""
        with self.lock:
            session.answered, session.turn = {}, ""
            self._live.pop(make_id(session.host, session.id, session.agent), None)

    def expire(self) -> None:
        self._local.trim(SESSION, keep=_MOST_KEPT, days=_KEPT_DAYS)

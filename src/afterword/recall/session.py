"""What one agent's context already holds, and what we have spent on it."""

import threading
import time
from collections import OrderedDict

from msgspec import Struct, field
from msgspec.structs import replace

from afterword.memory import Event, make_id
from afterword.vault.local import Local
from afterword.vault.records import Kind

_KEPT_DAYS = 14
_MOST_KEPT = 2_000
_MOST_LIVE = 200
_BUSY_SECONDS = 600  # Not every host says when a turn is interrupted,
_OPEN_SECONDS = 3_600  # or when a session is over.
_MOST_SAVED = 200


class Session(Struct, kw_only=True, omit_defaults=True):
    """Kept for each host, session and sub-agent. What is stored of it has nobody's words."""

    host: str
    id: str
    agent: str = ""
    project: str = ""
    turn: str = ""  # The id of the latest.
    answering: bool = False  # That turn has not ended.
    active: float = 0.0
    turns: int = 0
    compacted: float = 0.0  # Its own turns from before then are gone from the context.
    shown: dict[str, list[int]] = field(default_factory=dict)  # Sentences, by memory.
    overruled: dict[str, str] = field(default_factory=dict)  # The remarks that those came with.
    pointed: set[str] = field(default_factory=set)  # Memories that were only pointed at.
    spent: int = 0  # Characters injected,
    last_spent: int = 0  # and those at the latest prompt.
    recalls: int = 0  # Prompts that were looked up.
    saves: int = 0
    saved: list[str] = field(default_factory=list)  # Notes that the person is yet to hear of.
    said: set[str] = field(default_factory=set)  # What is said only once in a session.
    answered: dict[str, float] = field(default_factory=dict)  # The latest events, and when.

    last_prompt: str = ""  # Never stored.

    def note_given(self, memory: str, sentences: list[int], overruled: str) -> None:
        if overruled:
            self.overruled[memory] = overruled
        if sentences:
            self.shown[memory] = list(dict.fromkeys([*self.shown.pop(memory, []), *sentences]))
        else:
            self.pointed.add(memory)


SESSION = Kind("session", Session)


class Sessions:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._live: OrderedDict[str, Session] = OrderedDict()
        self._loaded = False
        self.lock = threading.RLock()

    def of(self, event: Event) -> Session:
        key = make_id(event.host, event.session, event.agent)
        with self.lock:
            if key not in self._live:
                new = Session(host=event.host, id=event.session, agent=event.agent)
                self._live[key] = self._local.get(SESSION, key) or new
                while len(self._live) > _MOST_LIVE:
                    self._live.popitem(last=False)
            self._live.move_to_end(key)
            return self._live[key]

    def latest(self, projects: tuple[str, ...], host: str = "", id: str = "") -> Session | None:
        """The session that was last active in a project."""
        fitting = (s for s in self._known(host, id) if s.project in projects)
        return next(fitting, None)

    def calling(self, projects: tuple[str, ...], host: str, id: str) -> list[Session]:
        """Those that a tool call may come from, the likeliest first. Few hosts give the id."""
        if id:
            key = make_id(host, id, "")
            with self.lock:
                if key not in self._live and (stored := self._local.get(SESSION, key)):
                    self._live[key] = stored
            return self._known(host, id)[:1]
        now = time.time()
        known = (s for s in self._known(host, "") if s.project in projects and s.turn)
        recent = [s for s in known if now - s.active < _OPEN_SECONDS]
        return [s for s in recent if s.answering and now - s.active < _BUSY_SECONDS] or recent[:1]

    def note_saved(self, session: Session, notes: list[str]) -> None:
        with self.lock:
            session.saves += 1
            session.saved = [*session.saved, *notes][-_MOST_SAVED:]
        self.save(session)

    def _known(self, host: str, id: str) -> list[Session]:
        """Without sub-agents, the most recently active first."""
        with self.lock:
            if not self._loaded:  # Sessions outlive a daemon.
                stored = self._local.all(SESSION)
                self._live = OrderedDict(reversed([*stored.items()][:_MOST_LIVE])) | self._live
                self._loaded = True
            sessions = [*self._live.values()]
        fitting = (s for s in sessions if not s.agent and host in ("", s.host) and id in ("", s.id))
        return sorted(fitting, key=lambda session: session.active, reverse=True)

    def save(self, session: Session) -> None:
        key = make_id(session.host, session.id, session.agent)
        self._local.put(SESSION, key, replace(session, last_prompt=""))

    def end(self, session: Session) -> None:
        """A resumed session still has what was injected, so only that is kept, until it expires."""
        with self.lock:
            session.answered, session.turn, session.answering, session.saved = {}, "", False, []
            session.last_prompt = ""

    def expire(self) -> None:
        self._local.trim(SESSION, keep=_MOST_KEPT, days=_KEPT_DAYS)

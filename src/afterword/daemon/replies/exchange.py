"""One event and the reply to it. Nothing counts as said until the hook has printed it."""

import time

from msgspec.structs import replace

from afterword.capture.intake import Fate
from afterword.daemon.core import Core
from afterword.memory import Event, Reply, make_id
from afterword.protocol.recall import Recall
from afterword.recall import frame, log
from afterword.recall.bearings import Bearings
from afterword.recall.frame import Excerpt

_REMEMBERED_EVENTS = 8
_DUPLICATE_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 2.0


class Exchange:
    def __init__(self, core: Core, event: Event) -> None:
        assert event.place
        self.core, self.event, self.place = core, event, event.place
        self.session = core.sessions.of(event)
        waited = min(max(time.time() - event.time, 0), _LONGEST_WAIT_SECONDS)
        self.started = time.monotonic() - waited  # When the hook did.
        self.fate: Fate = "not kept"
        self.excerpts: list[Excerpt] = []
        self.recall: Recall | None = None  # For the log.
        self._begun = False
        self._replies: list[Reply] = []
        self._once: set[str] = set()

    @property
    def reply(self) -> Reply:
        fields = (
            "\n".join(filter(None, (getattr(reply, name) for reply in self._replies)))
            for name in Reply.__struct_fields__
        )
        reply = Reply(*fields)
        if self.has_tools:
            return reply
        return replace(reply, context=reply.context.replace(f"{frame.TOOL_HINT}\n", "\n"))

    @property
    def has_tools(self) -> bool:
        return not (self.core.vault.paths.hooks_only / self.event.host).exists()

    def say(self, reply: Reply, *, once: str = "") -> None:
        """`once` names something that a session is told a single time."""
        if once not in self.session.said:
            self._once.update(filter(None, [once]))
            self._replies.append(reply)

    def inject(self, excerpts: list[Excerpt]) -> None:
        if self.event.kind == "compact":  # The code may have moved on since they were chosen.
            bearings = Bearings(self.core.vault, self.place, self.session.id)
            excerpts = [
                replace(each, remarks=(*bearings.of(each.memory).remarks, *each.remarks))
                for each in excerpts
            ]
        self.excerpts += excerpts
        lines = [frame.line(excerpt) for excerpt in excerpts]
        self.say(Reply(frame.frame(lines), frame.announcement(excerpts)))

    def begin(self) -> bool:
        """False for a duplicate: a plugin and a plain install both deliver each event."""
        event, session = self.event, self.session
        key = make_id(event.kind, event.turn, event.key, event.text[:1000])[:12]
        with self.core.sessions.lock:
            # Events without a turn have nothing but their time to tell them apart.
            gap = abs(event.time - session.answered.get(key, 0))
            if key in session.answered and (event.turn or gap < _DUPLICATE_SECONDS):
                return False
            answered = [*session.answered.items(), (key, event.time)]
            session.answered = dict(answered[-_REMEMBERED_EVENTS:])
            session.project, session.active = self.place.project, time.time()
            if event.kind == "prompt":
                session.turns += session.turn != event.turn_id
                session.turn = event.turn_id
        self._begun = True
        return True

    def conclude(self, *, printed: bool) -> None:
        core, session, reply = self.core, self.session, self.reply
        if not self._begun or (self.event.kind in ("command", "edit", "plan") and reply == Reply()):
            return
        with core.sessions.lock:
            if printed:
                session.said |= self._once
                session.spent += len(reply.context)
                for excerpt in reversed(self.excerpts):  # The best ends up as the latest.
                    session.note_given(excerpt.memory.id, excerpt.numbers, excerpt.overruled)
            if self.event.kind == "prompt":
                session.last_spent = len(reply.context) * printed
        if self.event.kind == "end":
            core.sessions.end(session)
        with core.vault.db.transaction(durable=False):
            core.sessions.save(session)
            if self.recall:
                late = "The hook had stopped waiting, so nothing was injected."
                lost = replace(self.recall, context="", injected=[], skipped=late)
                log.add(core.vault.local, self.recall if printed else lost)

"""One stored session, read by the same rules as what the plugin forwards."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from afterword.hosts.conversation import Conversation
from afterword.hosts.opencode import HOST, messages
from afterword.hosts.opencode.messages import Message
from afterword.memory import Event, Place
from afterword.transfer.sources import times
from afterword.transfer.sources.source import Source

_PARTS = "text tool step-start step-finish reasoning patch snapshot file agent compaction"
_KNOWN = frozenset(f"user assistant {_PARTS} subtask retry".split())


class StoredSession(Struct):
    id: str = ""
    parent: str = field(default="", name="parentID")
    project: str = field(default="", name="projectID")  # The root commit, or "global".
    directory: str = ""
    worktree: str = ""
    permission: Any = None


def read(source: Source, session: StoredSession, stored: Iterable[Message]) -> Iterator[Event]:
    if session.parent:
        source.skip("sub-agent sessions")
        return
    talk = Conversation(source, HOST)
    in_git = session.project not in ("", "global")
    root = session.worktree if in_git and session.worktree else session.directory
    shared = Event(
        kind="start",
        host=HOST,
        session=session.id,
        time=source.modified,
        cwd=session.directory,
        scripted=messages.is_scripted(session.permission),
        place=Place(f"commit:{session.project}" if in_git else "", "", root),
    )

    def checked(message: Message) -> Message:
        for kind in (message.info.role, *(part.type for part in message.parts)):
            if kind not in _KNOWN:
                talk.unknown(kind)
        return message

    for event in messages.events(map(checked, stored), shared):
        talk.told = True
        yield replace(event, time=times.dated(source, event.time))
    yield from talk.last_events()

"""The brief, at the start of a session or a sub-agent, and again after compaction."""

from afterword.daemon.replies.exchange import Exchange
from afterword.memory import Reply
from afterword.recall import brief

_BRIEF = "brief"


def respond(exchange: Exchange) -> None:
    core, session, kind = exchange.core, exchange.session, exchange.event.kind
    if kind not in ("start", "compact"):
        return
    with core.sessions.lock:
        if kind == "compact":
            session.said.discard(_BRIEF)
        resumed = _BRIEF in session.said
    text, excerpts = brief.compose(
        core.vault,
        exchange.place,
        without=session.shown if resumed else None,
        tools=exchange.has_tools,
    )
    exchange.say(Reply(text), once="" if resumed else _BRIEF)
    exchange.excerpts += excerpts
    with core.sessions.lock:
        for excerpt in excerpts:  # Or compaction would put these back a second time.
            session.shown.pop(excerpt.memory.id, None)

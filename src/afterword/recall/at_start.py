"""What a session or a sub-agent is given when it starts, and again after compaction."""

from msgspec.structs import replace

from afterword.memory import Reply
from afterword.recall import brief, compaction
from afterword.recall.reply import PendingReply
from afterword.recall.staleness import GIT_SECONDS, Staleness

_BRIEF = "brief"


def give_brief(reply: PendingReply) -> None:
    if reply.event.kind == "compact":
        reply.update_session(lambda session: replace(session, said=session.said - {_BRIEF}))
    resumed = _BRIEF in reply.session.said
    text, excerpts = brief.compose(
        reply.vault,
        reply.place,
        reply.git,
        chars=min(brief.BRIEF_CHARS, reply.room),
        besides={excerpt.memory.id for excerpt in reply.excerpts} | reply.session.rules,
        without=reply.session.shown if resumed else None,
        tools=reply.has_tools,
    )
    reply.say(Reply(text), once="" if resumed else _BRIEF)
    reply.excerpts += excerpts
    # Or `restore_recalled` would put these back a second time.
    ids = {excerpt.memory.id for excerpt in reply.excerpts}
    reply.update_session(lambda session: session.without(ids))


def restore_recalled(reply: PendingReply) -> None:
    budget = 0 if reply.settings.recall == "off" else min(reply.settings.prompt_budget, reply.room)
    restored = compaction.restore(reply.vault, reply.session, budget)
    reply.update_session(lambda session: session.after_compaction(reply.event.time))
    # The code may have moved on since they were chosen.
    staleness = Staleness(reply.vault, reply.place, reply.git.within(GIT_SECONDS), reply.session.id)
    reply.inject([replace(each, remarks=staleness.of(each.memory).remarks) for each in restored])

"""Asking an agent that has saved nothing, once in a session, to save what will last."""

from afterword.capture import gaps
from afterword.memory import Reply
from afterword.recall.reply import PendingReply

_TURNS = 3
REMINDER = (
    "Afterword reminder: this session has saved no note. If it settled something durable "
    "(a decision, preference, convention or lesson), save that with the tool add_memory. "
    "If it did not, save nothing."
)


def remind(reply: PendingReply) -> None:
    vault, event, session = reply.vault, reply.event, reply.session
    match reply.settings.remind, event.kind:
        case "prompt", "prompt" if session.turns > _TURNS:
            reminder = Reply(context=REMINDER)
        case "stop", "answer" if session.turns >= _TURNS and not event.continued:
            reminder = Reply(go_on=REMINDER)
        case _:
            return
    if session.saves or event.agent or "reminder" in session.said or not reply.has_tools:
        return
    if not vault.records.buried(event.turn_id) and not gaps.off_the_record(vault, event.session):
        reply.say(reminder, once="reminder")

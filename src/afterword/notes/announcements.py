"""A line for the person about each note that the agent has saved, whether or not it says so."""

from msgspec.structs import replace

from afterword.memory import SHORT_ID, Reply
from afterword.privacy.printable import one_line
from afterword.recall.reply import PendingReply
from afterword.vault.marks import NOTE
from afterword.vault.sessions import Session

_GLIMPSE_CHARS = 100


def announce_saved_notes(reply: PendingReply) -> None:
    reply.update_session(_without_announced)
    if not reply.session.saved or reply.event.kind not in ("start", "prompt", "answer"):
        return
    notes, digests = reply.vault.records.latest(NOTE), 0
    for id in reply.session.saved:
        note, line = notes.get(id), ""
        if note and note.topic:
            digests += 1
        elif note:
            replaces = f", replacing {note.replaces[:SHORT_ID]}" if note.replaces else ""
            glimpse = one_line(note.text, _GLIMPSE_CHARS)
            line = f"Saved to Afterword: {glimpse} ({id[:SHORT_ID]}{replaces})"
        reply.say(Reply(message=line), once=id)
    if digests:
        count = "1 digest" if digests == 1 else f"{digests} digests"
        reply.say(Reply(message=f"Saved to Afterword: {count} of this repository"))


def _without_announced(session: Session) -> Session:
    waiting = tuple(id for id in session.saved if id not in session.said)
    return replace(session, saved=waiting, said=session.said.difference(session.saved))

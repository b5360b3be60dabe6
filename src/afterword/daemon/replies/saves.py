"""A line for the person about each note that the agent has saved, whether or not it says so."""

from afterword.daemon.replies.exchange import Exchange
from afterword.memory import SHORT_ID, Reply
from afterword.notes.marks import NOTE
from afterword.privacy.printable import one_line

_GLIMPSE_CHARS = 100


def respond(exchange: Exchange) -> None:
    session, kind = exchange.session, exchange.event.kind
    with exchange.core.sessions.lock:
        if kind in ("prompt", "answer", "interrupt"):  # By this, a tool call is traced to its turn.
            session.answering = kind == "prompt"
        told = {id for id in session.saved if id in session.said}
        session.said -= told
        session.saved = untold = [id for id in session.saved if id not in told]
    if not untold or kind not in ("start", "prompt", "answer"):
        return
    notes = exchange.core.vault.records.latest(NOTE)
    digests = sum(bool(notes[id].topic) for id in untold if id in notes)
    for id in untold:
        line = ""
        if (note := notes.get(id)) and not note.topic:
            replaces = f", replacing {note.replaces[:SHORT_ID]}" * bool(note.replaces)
            glimpse = one_line(note.text, _GLIMPSE_CHARS)
            line = f"Saved to Afterword: {glimpse} ({id[:SHORT_ID]}{replaces})"
        exchange.say(Reply(message=line), once=id)
    if digests:
        count = "1 digest" if digests == 1 else f"{digests} digests"
        exchange.say(Reply(message=f"Saved to Afterword: {count} of this repository"))

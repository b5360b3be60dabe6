"""A line for the person about each note that the agent has saved, whether or not it says so."""

from msgspec.structs import replace

from afterword.memory import SHORT_ID, Note, Reply
from afterword.notes.rules import standing
from afterword.privacy.printable import one_line
from afterword.recall.reply import PendingReply
from afterword.vault import marks
from afterword.vault.marks import NOTE
from afterword.vault.sessions import Session
from afterword.vault.store import Vault

_GLIMPSE_CHARS = 100
_RULE_CHARS = 300


def announce_saved_notes(reply: PendingReply) -> None:
    reply.update_session(_without_announced)
    if not reply.session.saved or reply.event.kind not in ("start", "prompt", "answer"):
        return
    notes, digests = reply.vault.records.latest(NOTE), 0
    for id in reply.session.saved:
        note, line = notes.get(id), ""
        if note and note.topic:
            digests += 1
        elif note and note.is_rule:
            line = _about_rule(reply.vault, note)
        elif note:
            replaces = f", replacing {note.replaces[:SHORT_ID]}" if note.replaces else ""
            glimpse = one_line(note.text, _GLIMPSE_CHARS)
            line = f"Saved to Afterword: {glimpse} ({id[:SHORT_ID]}{replaces})"
        reply.say(Reply(message=line), once=id)
    if digests:
        count = "1 digest" if digests == 1 else f"{digests} digests"
        reply.say(Reply(message=f"Saved to Afterword: {count} of this repository"))


def _about_rule(vault: Vault, note: Note) -> str:
    id, glimpse = note.id[:SHORT_ID], one_line(note.text, _RULE_CHARS)
    if standing.is_dropped(vault, note):
        return f"Rule dropped: {glimpse} (`afterword mute {id} --off` brings it back)"
    if later := marks.replaced_by(vault, note):
        has_given_way = standing.binds(vault, note) and not standing.holds(vault, note)
        return f"Rule replaced by {later[:SHORT_ID]}: {glimpse}" if has_given_way else ""
    replaces = f"replacing {note.replaces[:SHORT_ID]}; " if note.replaces else ""
    if standing.binds(vault, note):
        return f"Rule kept: {glimpse} ({replaces}`afterword rules drop {id}` drops it)"
    return f"Not yet a rule: {glimpse} (`afterword rules accept {id}` makes it one)"


def _without_announced(session: Session) -> Session:
    waiting = tuple(id for id in session.saved if id not in session.said)
    return replace(session, saved=waiting, said=session.said.difference(session.saved))

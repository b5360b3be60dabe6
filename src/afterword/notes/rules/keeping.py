"""Saving a rule. One that is said again grows stronger, and one that is reversed gives way."""

from collections.abc import Collection

from msgspec.structs import replace

from afterword.memory import Note, Turn
from afterword.notes import notebook
from afterword.notes.rules import standing, wording
from afterword.notes.rules.standing import Saying
from afterword.text import comparison, english, own_words
from afterword.vault import changes, marks
from afterword.vault.marks import NOTE
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

_LATEST_TURNS = 10  # In which an agent's rule may have been said.


def keep(vault: Vault, note: Note, scopes: Collection[str], *, edit: bool) -> Note:
    """Returns the note that says this now."""
    with vault.db.transaction():
        saying = Saying(time=note.time) if note.by == "person" else _said(vault, note, scopes)
        is_earned = bool(saying) or _is_unchanged(vault, note)
        if note.by == "agent":
            note = replace(note, checked=True)
        if not note.replaces:
            note = _in_place_of_another(vault, note, scopes, is_earned)
        kept = notebook.save(vault, note, edit=edit)
        if not is_earned or not kept.is_rule:
            return kept
        # The person's own first saving counts without a record, and an edit is no repeat.
        is_first = note.by == "person" and kept.id == note.id and not kept.replaces
        sayings = [saying] if saying and not (edit or is_first) else []
        records = standing.new_sayings(vault, kept, sayings)
        if records and standing.is_dropped(vault, kept):
            records.append(marks.record(vault, kept.id, "muted", ""))
        if not standing.is_accepted(vault, kept) and not standing.is_own(vault, kept):
            records.append(standing.acceptance(vault, kept))
        if kept.id == note.id:  # Taking the save back takes these with it.
            vault.records.add(records)
        elif records:
            changes.commit(vault, "repeat", kept.project, records, [kept])
        return kept


def _said(vault: Vault, note: Note, scopes: Collection[str]) -> Saying | None:
    """Where the person has lately said this.

    To overturn a rule or to bring a dropped one back, it takes a correction that came afterwards.
    A one-off order such as "push to main" does neither.
    """
    overturned = [old for old in standing.current(vault, scopes) if _overturns(vault, note, old)]
    turns = Selection(projects=vault.projects.group(note.place.project), kind="turn")
    for turn in vault.memories.newest(turns, _LATEST_TURNS):
        if not isinstance(turn, Turn) or not (saying := standing.saying_in(turn, note)):
            continue
        corrects = english.directs(own_words.of(turn.prompt))
        if all(corrects and turn.time > old.time for old in overturned):
            return saying
    return None


def _overturns(vault: Vault, note: Note, old: Note) -> bool:
    if standing.is_dropped(vault, old):
        return wording.restates(note.text, old.text)
    return wording.reverses(note.text, old.text) and standing.binds(vault, old)


def _is_copy(note: Note, old: Note) -> bool:
    return comparison.gist(note.text) == comparison.gist(old.text)


def _is_unchanged(vault: Vault, note: Note) -> bool:
    """An agent may change a binding rule's kind or links, and it still binds."""
    old = vault.records.latest(NOTE).get(note.replaces)
    if not old or not old.is_rule or (old.text, old.personal) != (note.text, note.personal):
        return False
    return standing.binds(vault, old)


def _in_place_of_another(vault: Vault, note: Note, scopes: Collection[str], earned: bool) -> Note:
    """The note, reworded as the rule that it repeats, or replacing the one that it outdates."""
    own_scope = vault.projects.group(note.project)
    for old in standing.current(vault, own_scope if note.personal else scopes):
        # A rule that waits may hold more than the person has just said, so it gains nothing.
        if wording.restates(note.text, old.text) and (
            not earned or _is_copy(note, old) or standing.binds(vault, old)
        ):
            return replace(note, text=old.text, personal=old.personal)
        if not earned or old.project not in own_scope or standing.is_dropped(vault, old):
            continue
        says_more = wording.restates(old.text, note.text)
        if says_more or wording.reverses(note.text, old.text):
            return notebook.replacing(old, note)
    plain = notebook.near_copy(vault, note)
    return replace(note, replaces=plain.id) if earned and plain and not plain.is_rule else note

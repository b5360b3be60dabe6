"""What the model gets to read: unread turns, oldest first, with what is known already."""

import time
from collections.abc import Collection, Iterator
from datetime import date

from afterword import limits
from afterword.browse.viewer import Viewer
from afterword.memory import Turn
from afterword.notes.rules import proposals, standing
from afterword.protocol.reflect import Batch, Job
from afterword.recall.frame import quote
from afterword.reflect import instructions, ledger
from afterword.reflect.ledger import tokens
from afterword.text import english, own_words, words
from afterword.vault import marks
from afterword.vault.memories import Selection

_KNOWN_SHARE = 0.3  # Of a batch, at most.
_KNOWN_CHARS = 300
_ANSWER_CHARS = 2_500
_OPEN_SECONDS = 3_600  # Until then, a turn without an answer may still get one.


def shown(turn: Turn, *, deep: bool) -> str:
    """All that a model sees of a turn, on one line so that it cannot pose as another."""
    prompt = own_words.of(turn.prompt)
    if not deep:
        return "" if english.is_assent(prompt) else quote(prompt)
    return quote(f"Person: {prompt} Agent: {limits.cut(turn.answer, _ANSWER_CHARS)}")


def of(viewer: Viewer, job: Job, skip: Collection[str] = ()) -> Iterator[Batch]:
    """A batch is larger than the job allows only if one turn alone makes it so."""
    asked = instructions.of(deep=job.deep)
    rules, notes = _known_rules(viewer), _known_notes(viewer) if job.deep else {}
    known = _cost(*rules.values(), *notes.values())
    known_room = min(known, int(_KNOWN_SHARE * job.batch_tokens))
    room = job.batch_tokens - tokens(asked) - known_room
    for covered, lines in _groups(_unread(viewer, job, skip), room, job.deep):
        if not lines:
            yield Batch(covered=covered)
            continue
        terms = words.terms("\n".join(lines.values()))
        near_rules = _nearest(rules, terms, known_room // 2 if notes else known_room)
        left = known_room - _cost(*near_rules.values())
        near_notes = _nearest(notes, terms, left)
        text = "\n".join(
            [
                *_listed("Known rules:", "R", near_rules),
                *_listed("Known notes, all from earlier turns:", "N", near_notes),
                "Turns:",
                *lines.values(),
            ]
        )
        count = tokens(asked) + tokens(text) + job.overhead
        yield Batch(asked, text, count, covered, (*lines,), (*near_rules,), (*near_notes,))


def _unread(viewer: Viewer, job: Job, skip: Collection[str]) -> Iterator[Turn]:
    """Never a muted turn, a teammate's, or one from a folder that the settings now exclude."""
    vault = viewer.vault
    done = ledger.read_turns(vault, job).union(skip, marks.marked(vault, "muted"))
    ids = vault.memories.ids(Selection(projects=viewer.projects, kind="turn"))
    last = {id: place for place, id in enumerate(ledger.refused(vault), 1)}
    ids.reverse()
    ids.sort(key=lambda id: last.get(id, 0))
    for turn in (vault.memories.get(id) for id in ids if id not in done):
        if not isinstance(turn, Turn) or turn.author or viewer.hidden(turn.place):
            continue
        has_ended = turn.answer or turn.interrupted or turn.time < time.time() - _OPEN_SECONDS
        if has_ended or not job.deep:
            yield turn


def _groups(
    turns: Iterator[Turn], room: int, deep: bool
) -> Iterator[tuple[tuple[str, ...], dict[str, str]]]:
    """The turns that each batch covers, and the lines of those that it shows. A copy gets none."""
    covered: list[str] = []
    lines: dict[str, str] = {}
    seen: set[str] = set()
    used, session = 0, ""
    for turn in turns:
        text, heading = shown(turn, deep=deep), f"# A session on {date.fromtimestamp(turn.time)}\n"
        if text and text not in seen:
            if lines and used + tokens(f"{heading}[000] {text}") > room:
                yield tuple(covered), lines
                covered, lines, seen, used, session = [], {}, set(), 0, ""
            line = f"[{len(lines) + 1}] {text}"
            lines[turn.id] = line if turn.session == session else heading + line
            seen.add(text)
            used, session = used + tokens(lines[turn.id]), turn.session
        covered.append(turn.id)
    if covered:
        yield tuple(covered), lines


def _known_rules(viewer: Viewer) -> dict[str, str]:
    """With those that were dropped or rejected, so that the model does not propose them anew."""
    notes = standing.current(viewer.vault, viewer.scopes)
    known = {note.id: note.text for note in notes if note.personal or not viewer.hidden(note.place)}
    known |= {each.id: each.text for each in proposals.stored(viewer.vault, viewer.projects)}
    return {id: quote(text[:_KNOWN_CHARS]) for id, text in known.items()}


def _known_notes(viewer: Viewer) -> dict[str, str]:
    notes = [note for note in marks.current(viewer.vault, viewer.projects) if note.sources]
    gone = {id for note in notes for id in note.outdates} | marks.marked(viewer.vault, "muted")
    notes = [note for note in notes if note.id not in gone and not viewer.hidden(note.place)]
    return {note.id: quote(note.text[:_KNOWN_CHARS]) for note in notes}


def _nearest(known: dict[str, str], terms: set[str], room: int) -> dict[str, str]:
    """As many as fit, starting with those that have the most of their words in the batch."""

    def share(id: str) -> float:
        own = words.terms(known[id])
        return len(own & terms) / (len(own) + 1)

    taken = set()
    for id in sorted(known, key=share, reverse=True):
        if (room := room - _cost(known[id])) < 0:
            break
        taken.add(id)
    return {id: text for id, text in known.items() if id in taken}


def _cost(*known: str) -> int:
    """In tokens, each on a line with its label."""
    return sum(tokens(f"R00 {text}\n") for text in known)


def _listed(title: str, letter: str, known: dict[str, str]) -> list[str]:
    lines = [f"{letter}{number} {text}" for number, text in enumerate(known.values(), 1)]
    return [title, *lines, ""] if lines else []

"""After a tool call: what mended this error before, or the notes on the file that was edited."""

import time

from afterword.capture import commands, policy
from afterword.daemon.replies.exchange import Exchange
from afterword.memory import SHORT_ID, Reply
from afterword.notes import marks
from afterword.privacy.printable import one_line, printable
from afterword.recall import file_notes, frame, lessons, sentences
from afterword.recall.bearings import Bearings
from afterword.recall.frame import Excerpt

# The hook waits half a second.
_DERIVING_SECONDS = 0.1
_GIT_SECONDS = 0.2
_GLIMPSE_CHARS = 100
_MOST_PASSAGES = 3


def respond(exchange: Exchange) -> None:
    event = exchange.event
    if event.kind == "edit":
        _notes(exchange)
    elif event.kind == "command" and event.exit_code != 0 and event.output:
        _lesson(exchange)


def _room(exchange: Exchange) -> int:
    settings = exchange.core.settings
    budget = min(settings.prompt_budget, settings.session_budget - exchange.session.spent)
    return (budget - frame.FRAME_CHARS) * (settings.recall != "off")


def _lesson(exchange: Exchange) -> None:
    core, event = exchange.core, exchange.event
    error = commands.failure(event.text, printable(event.output), event.exit_code)
    if not error or (room := _room(exchange)) <= 0:
        return
    # The turn that holds the remedy may not have ended, and so not have been hurried.
    deadline = time.monotonic() + _DERIVING_SECONDS
    while core.indexer.derive_some() and time.monotonic() < deadline:
        pass
    command, error = core.gate.clean(event.text), core.gate.clean(error)  # As the lesson's were.
    lesson = lessons.find(core.vault, core.index, exchange.place, command, error, deadline)
    if lesson and len(lesson.line) <= room:
        glimpse = f"{lesson.turn.id[:SHORT_ID]}  {one_line(lesson.remedy, _GLIMPSE_CHARS)}"
        reply = Reply(frame.frame([lesson.line]), f"Afterword recalled a lesson\n  {glimpse}")
        exchange.say(reply, once=lesson.key)


def _notes(exchange: Exchange) -> None:
    vault, event, session = exchange.core.vault, exchange.event, exchange.session
    if (room := _room(exchange)) <= 0 or not vault.records.latest(marks.NOTE):
        return
    bearings = Bearings(vault, exchange.place, seconds=_GIT_SECONDS)
    paths = {policy.relative(event, file) for file in event.files}
    excerpts = []
    for note in file_notes.about(vault, bearings.checkout, paths):
        own = note.session == session.id and note.time >= session.compacted and not session.agent
        if own or note.id in session.shown or marks.value(vault, note.id, "muted"):
            continue
        if bearings.rulebook.says_all(note.text):
            continue
        names = {path.rpartition("/")[2] for path in paths}
        said = sentences.of(note, None)
        said.sort(key=lambda sentence: not any(name in sentence.text for name in names))
        excerpt = Excerpt(note, tuple(said[:_MOST_PASSAGES]), bearings.of(note).remarks)
        if (size := len(frame.line(excerpt)) + 1) <= room:  # The rest come with the next edit.
            excerpts.append(excerpt)
            room -= size
    exchange.inject(excerpts)

"""Bringing in what a client has read from files.

A place in these requests holds only what the file says: `root` is the folder, `project` the
identity and `name` the project's name, where it gives them. The daemon works out the rest.
"""

from typing import Literal

from afterword.memory import Entity, Event, Fact, NoteKind, Place, Plain
from afterword.protocol import Request

NOWHERE = Place("", "")

# What can become of a turn or note. The others are reasons to skip it, and need no name.
NEW = "new"
COMPLETED = "completed"
KNOWN = "already there"
PAUSED = "in a paused project"
LEFT_OUT = "left out"

# The person may change these at any time, so the file has to be read again.
PASSING = PAUSED, LEFT_OUT


class Draft(Plain, frozen=True, kw_only=True):
    """Another tool's memory, on its way to becoming a note."""

    source: str  # With the text it makes the note's id, so it says nothing of this machine.
    slot: str = ""  # Where the tool keeps it. New text in a known slot replaces the old.
    original: str = ""  # The id of the note that this was exported from.
    text: str
    time: float
    place: Place = NOWHERE
    kind: NoteKind = "decision"
    personal: bool = False
    by: Literal["person", "agent"] = "agent"
    host: str = ""
    session: str = ""
    entities: tuple[Entity, ...] = ()
    facts: tuple[Fact, ...] = ()


class Filed(Plain, frozen=True):
    """What became of one turn or note."""

    id: str
    kind: Literal["turn", "note"]
    fate: str  # "new", "completed", or why it was skipped.
    place: Place


class ImportBatch(Request[list[Filed]], frozen=True):
    events: tuple[Event, ...] = ()
    drafts: tuple[Draft, ...] = ()
    into: str = ""  # A folder whose project takes everything.
    leave_out: tuple[str, ...] = ()  # Projects.
    dry_run: bool = False


class FinishImport(Request[None], frozen=True):
    """Answers once what was sent can be found by its words. Vectors follow by themselves."""


class WasImported(Request[bool], frozen=True):
    """Whether a file, as it is now, was read to its end under today's settings."""

    file: str
    stamp: str


class MarkImported(Request[None], frozen=True):
    file: str
    stamp: str


class Problem(Plain, frozen=True):
    file: str
    line: int | None
    message: str

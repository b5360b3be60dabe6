"""Saving notes and keeping them in order."""

from msgspec import Struct

from afterword.memory import NoteKind
from afterword.protocol import Request
from afterword.protocol.memories import Summary


class Saved(Struct, frozen=True):
    note: Summary


class Remember(Request[Saved], frozen=True):
    text: str
    kind: NoteKind = "decision"
    personal: bool = False
    replaces: str = ""
    host: str = ""  # Where an agent saves it, as far as the tool call says.
    session: str = ""

"""Moving a memory into the agent's instruction file."""

from msgspec import Struct

from afterword.protocol import Request


class Rule(Struct, frozen=True):
    text: str
    file: str  # Where it belongs.
    root: str
    said_in: str = ""  # The file that has it already.


class DraftRule(Request[Rule], frozen=True):
    """Changes nothing: the file is the person's, and their command writes it."""

    id: str

"""Listing, accepting and dropping rules, and moving one into the agent's instruction file."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from afterword.protocol import Request
from afterword.protocol.notes import Writing

Source = Literal["you", "agent", "reflect", "repeats", "import", "teammate"]


class Said(Struct, frozen=True):
    time: datetime
    turn: str
    words: str  # The person's. Empty if they saved the rule themselves, or the turn is gone.


class Listed(Struct, frozen=True, kw_only=True):
    """A rule or a proposal. `rules --json` prints this, so the keys are public."""

    id: str
    text: str
    scope: Literal["project", "personal"] = "project"
    source: Source
    accepted: bool = False
    in_brief: bool = False
    left_out: str = ""  # Why an accepted rule is not in the brief.
    replaces: str = ""  # The rule that accepting this one would retire.
    said: tuple[Said, ...]  # Oldest first.


class Rules(Struct, frozen=True):
    rules: tuple[Listed, ...]
    characters: int  # Of those in the brief.
    budget: int


class ListRules(Request[Rules], frozen=True):
    pass


class AcceptRules(Writing[list[Listed]], frozen=True):
    ids: tuple[str, ...]
    text: str = ""  # A new wording, for one id.
    run: str = ""  # Of `reflect`, with which it is taken back.


class DropRules(Writing[list[Listed]], frozen=True):
    """Retires rules, and rejects proposals."""

    ids: tuple[str, ...]
    run: str = ""


class Promotion(Struct, frozen=True):
    text: str
    file: str  # Where it belongs.
    root: str
    said_in: str = ""  # The file that has it already.


class DraftRule(Request[Promotion], frozen=True):
    """Changes nothing: the file is the person's, and their command writes it."""

    id: str

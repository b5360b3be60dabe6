"""What looks out of order among the notes, and putting it right."""

from msgspec import Struct

from afterword.protocol import Request
from afterword.protocol.memories import Summary
from afterword.protocol.notes import Writing


class Pair(Struct, frozen=True):
    key: str  # Names the finding to `Dismiss`.
    older: Summary
    newer: Summary


class Lookalike(Struct, frozen=True):
    key: str
    name: str
    into: str  # The better known of the two.


class Unlinked(Struct, frozen=True):
    key: str
    note: Summary
    mentions: tuple[str, ...]  # Known entities that its text names.


class Repeated(Struct, frozen=True):
    """What the person has said in several sessions."""

    key: str
    id: str  # The turn to give to `promote`.
    text: str
    sessions: int


class Findings(Struct, frozen=True):
    """`tidy --json` prints this, so the keys are public."""

    duplicates: tuple[Pair, ...]
    conflicts: tuple[Pair, ...]
    entities: tuple[Lookalike, ...]
    unlinked: tuple[Unlinked, ...]
    more: int  # Findings after this page.
    repeated: tuple[Repeated, ...] = ()


class Tidy(Request[Findings], frozen=True):
    limit: int = 20  # Of each sort.
    offset: int = 0


class Resolve(Writing[Summary], frozen=True):
    """Make one note history in favour of another, which takes over a duplicate's links."""

    keep: str
    retire: str


class Dismiss(Request[None], frozen=True):
    """Stop listing a finding."""

    key: str

"""The turn in which the person, or the agent itself, took an answer back."""

import re

from afterword.memory import SHORT_ID, Memory, Note, Turn
from afterword.recall import revisions
from afterword.search import phrasing
from afterword.vault.store import Vault

CORRECTED = "corrected"

# A no that answers the agent's "shall I also …?".
_DECLINES = re.compile(
    r"\W*(?:no+|nope|nah)\W+(?:(?:that|it)(?:['’]?s| is) (?:fine|ok|good|all|enough|great)"
    r"|all good|looks good|thank|go ahead|leave it)",
    re.IGNORECASE,
)


def sequel(vault: Vault, memory: Memory) -> tuple[Turn, str] | None:
    """The next turn if it overrules this one, and how."""
    later = vault.memories.beside(memory, later=True) if isinstance(memory, Turn) else None
    if not (isinstance(memory, Turn) and isinstance(later, Turn)) or _DECLINES.match(later.prompt):
        return None
    return (later, how) if (how := revisions.sequel(memory, later)) else None


def by_person(vault: Vault, memory: Memory) -> Turn | None:
    """The next turn if the person objects in it. A note that an agent saved falls with its turn."""
    turn: Memory | None = memory
    if isinstance(memory, Note):
        turn = vault.memories.get(memory.turn) if memory.turn and memory.by == "agent" else None
    later = vault.memories.beside(turn, later=True) if turn else None
    if not isinstance(later, Turn) or _DECLINES.match(later.prompt):
        return None
    return later if phrasing.objects(later.prompt) else None


def remark(following: Turn, how: str = CORRECTED) -> str:
    return f"{how} by {following.id[:SHORT_ID]}"

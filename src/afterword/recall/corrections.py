"""The turn in which the person, or the agent itself, took an answer back."""

from afterword.memory import SHORT_ID, Memory, Note, Turn
from afterword.recall import revisions
from afterword.search import phrasing
from afterword.vault.store import Vault

CORRECTED = "corrected"


def sequel(vault: Vault, memory: Memory) -> tuple[Turn, str] | None:
    """The next turn if it overrules this one, and how. An agent's note falls with its turn."""
    if isinstance(memory, Note):
        turn = vault.memories.get(memory.turn) if memory.turn and memory.by == "agent" else None
        following = turn and by_person(vault, turn)
        return (following, CORRECTED) if following else None
    later = vault.memories.beside(memory, later=True)
    how = isinstance(later, Turn) and revisions.sequel(memory, later)
    return (later, how) if how and isinstance(later, Turn) else None


def by_person(vault: Vault, memory: Memory) -> Turn | None:
    later = vault.memories.beside(memory, later=True) if isinstance(memory, Turn) else None
    return later if isinstance(later, Turn) and phrasing.objects(later.prompt) else None


def remark(following: Turn, how: str = CORRECTED) -> str:
    return f"{how} by {following.id[:SHORT_ID]}"

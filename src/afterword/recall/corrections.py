"""The turn in which the person, or the agent itself, took an answer back."""

from afterword.memory import SHORT_ID, Memory, Note, Turn
from afterword.text import choices, claims, english, words
from afterword.vault.store import Vault

CORRECTED = "corrected"

_OPENING_CHARS = 300
AGREEING_CHARS = 160  # An answer this short may be no more than "I will".


def sequel(vault: Vault, memory: Memory) -> tuple[Turn, str] | None:
    """The next turn if it overrules this one, and how."""
    if later := by_person(vault, memory):
        return later, CORRECTED
    if not isinstance(memory, Turn) or not (later := _next_turn(vault, memory)):
        return None
    if english.retracts(later.answer) and not _turns_away(later, memory):
        return later, CORRECTED
    return (later, "settled") if choices.chosen(later.prompt, memory.answer) else None


def by_person(vault: Vault, memory: Memory) -> Turn | None:
    """The next turn if the person objects in it. A note that an agent saved falls with its turn."""
    turn: Memory | None = memory
    if isinstance(memory, Note):
        turn = vault.memories.get(memory.turn) if memory.turn and memory.by == "agent" else None
    if not isinstance(turn, Turn) or not (later := _next_turn(vault, turn)):
        return None
    if later.time <= memory.time or not english.objects(later.prompt):
        return None
    # With a subject of its own, a "no" may turn down an offer, or lay down one more rule.
    if _turns_away(later, turn) and (_ends_in_an_offer(turn) or _only_agrees(turn)):
        return None
    return later


def _turns_away(later: Turn, turn: Turn) -> bool:
    """Whether the later prompt has a subject, of which the turn says nothing."""
    start = later.prompt[:_OPENING_CHARS]
    subject = english.subject(start)
    is_routine = english.is_chore(start) and not english.objects(start)
    return bool(subject) and not is_routine and subject.isdisjoint(words.terms(turn.text))


def _ends_in_an_offer(turn: Turn) -> bool:
    return turn.answer.rstrip().endswith(("?", "？"))


def _only_agrees(turn: Turn) -> bool:
    """The person gave an instruction, so there is no claim of the agent's to object to."""
    if claims.rules_in(turn.prompt):
        return True
    is_brief = len(turn.answer) <= AGREEING_CHARS and not turn.files
    return is_brief and not english.is_question(turn.prompt)


def _next_turn(vault: Vault, turn: Turn) -> Turn | None:
    later = vault.memories.beside(turn, later=True)
    return later if isinstance(later, Turn) else None


def remark(following: Turn, how: str = CORRECTED) -> str:
    return f"{how} by {following.id[:SHORT_ID]}"

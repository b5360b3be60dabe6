"""Stock prompts. "Address 27" was said before, of another list, and what followed is no help."""

import re

from afterword.memory import Turn
from afterword.text import english, words

_STOCK_CHARS = 200
_SAME_WORDS = 0.85
_SHORT_CHARS, _SHORT_TERMS = 30, 3
_COMPARED_CHARS = 1_000
_NAME = re.compile(r"[a-z][A-Z]|\w[_./]\w|`")


def is_twin(prompt: str, turn: Turn) -> bool:
    """Whether a turn has about this prompt, and nothing else in common with it."""
    if len(prompt) > _STOCK_CHARS or likeness(prompt, turn.prompt) <= 0.5:
        return False
    if prompt.startswith("/"):
        arguments = words.terms(prompt.partition(" ")[2])
        return not arguments or not arguments <= words.terms(turn.prompt)
    subject = english.subject(prompt)
    numbers = {term for term in subject if term.isdigit()}
    if english.goes_on(prompt) or not numbers <= words.terms(turn.text):
        return True
    is_short = len(prompt) <= _SHORT_CHARS and len(subject) <= _SHORT_TERMS
    unanswered = subject.isdisjoint(words.terms(turn.answer))
    if english.is_question(prompt):  # "npm or pnpm?" was asked before, and answered.
        return is_short and unanswered
    names_nothing = not _NAME.search(prompt) and not english.shows_error(prompt)
    is_routine = names_nothing and likeness(prompt, turn.prompt) >= _SAME_WORDS
    return is_short or unanswered or is_routine


def likeness(prompt: str, other: str) -> float:
    """From 0 to 1, which is that of "address 26" and "address 27"."""
    ours, theirs = _wording(prompt), _wording(other)
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _wording(prompt: str) -> set[str]:
    return {term for term in words.terms(prompt[:_COMPARED_CHARS]) if not term.isdigit()}

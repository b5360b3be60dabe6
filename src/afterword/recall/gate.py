"""How good a match has to be for a prompt to get anything at all."""

import math

from afterword.search import phrasing
from afterword.search.query import Query

# The score that counts as even odds, and what moves it. benchmarks/fitting.py
BAR = {
    "any": 7.8,
    "question": -1.1,
    "recollection": -1.9,
    "textbook": 1.9,
    "segments": -0.6,
    "passages": 0.2,
}
_FEW_PASSAGES = 200
_LENIENCE = 1.15  # Set so that nine in ten prompts with nothing to find get nothing.


def signals(prompt: str, query: Query, passages: int) -> dict[str, float]:
    return {
        "any": 1,
        "question": phrasing.is_question(prompt) or any(s.endswith("?") for s in query.segments),
        "recollection": phrasing.recollects(prompt),
        "textbook": phrasing.is_textbook(prompt),
        "segments": math.log(min(len(query.segments), 6)),
        # The more passages there are, the better the best of them matches by chance.
        "passages": math.log(max(passages / _FEW_PASSAGES, 1)),
    }


def bar(prompt: str, query: Query, passages: int) -> float:
    return (
        sum(BAR[name] * value for name, value in signals(prompt, query, passages).items())
        - _LENIENCE
    )


def nothing_to_look_up(prompt: str, before: str) -> str:
    """The reason, if a prompt lacks substance. Length has nothing to do with it."""
    if before and phrasing.is_question(prompt) and phrasing.leans_on_context(prompt):
        return "" if phrasing.particulars(before) else "It follows up on an everyday order."
    if phrasing.is_assent(prompt):
        return "The prompt has nothing to look up."
    if phrasing.is_chore(prompt):
        return "The prompt is an everyday order that names nothing particular."
    return ""

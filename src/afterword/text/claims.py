"""What a sentence lays down, in a form in which two wordings of one rule can be compared."""

import re
from functools import lru_cache

from afterword.text import english, splits, words

Claim = frozenset[str]  # Terms. One that is ruled out, as npm in "pnpm, not npm", starts with "-".

_LONGEST_RULE = 300
_OPENING_CHARS = 1_500  # What follows is pasted, not said.
_CLAUSE = re.compile(r"[,;:()—–]|\.(?:\s|$)|\s-\s|\bbut\b")
_NEGATION = re.compile(
    r"\b(?:not|never|no|avoid|stop|quit|without|instead of|rather than|dont|\w+n['’]t)\b",
    re.IGNORECASE,
)
_NOT_FORGETTING = re.compile(r"\b(?:don['’]?t|do not|never) forget(?: to)?\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:\W*(?:no+|nope|nah|wrong|wait|actually|again|please|ok(?:ay)?|remember(?: that| to)?"
    r"|(?:as |like )?i (?:said|told you)(?: before)?)\s*[,.:!—–-]+\s*|please\s+)+",
    re.IGNORECASE,
)
_INSTRUCTS = re.compile(
    r"^(?:use|prefer|avoid|keep|stop|remember|make sure|no|we|our|in this|this (?:repo|project))\b"
    r"|\b(?:should(?:n't)?|, not|we (?:use|prefer|keep|write)|before (?:you|committing|pushing))\b",
    re.IGNORECASE,
)
_FILLER = frozenset(
    words.terms(
        """use using used always never avoid stop without instead rather prefer remember repo
        repository project codebase said told actually nope wrong sure make ok noted understood
        decided agreed rule going forward"""
    )
)


@lru_cache(maxsize=4_096)
def claim(sentence: str) -> Claim:
    found: set[str] = set()
    for clause in _CLAUSE.split(_NOT_FORGETTING.sub("", sentence)):
        affirmed, *denied = _NEGATION.split(clause)
        found |= words.terms(affirmed) - _FILLER
        found |= {f"-{term}" for term in words.terms(" ".join(denied)) - _FILLER}
    return frozenset(found)


def unsigned(terms: Claim) -> frozenset[str]:
    return frozenset(term.removeprefix("-") for term in terms)


def clash(one: Claim, other: Claim) -> bool:
    """One rules out what the other asks for, or they differ in a number."""
    numbers = [{term for term in each if term.lstrip("-").isdigit()} for each in (one, other)]
    opposed = any(_opposite(term) in other - one for term in one - other)
    return opposed or bool(numbers[0] - numbers[1] and numbers[1] - numbers[0])


def say_the_same(one: str, other: str) -> bool:
    """Whether each has most of the other's terms, and they differ in no number."""
    ours, theirs = words.terms(one) - _FILLER, words.terms(other) - _FILLER
    if any(term.isdigit() for term in ours ^ theirs):
        return False
    return len(ours & theirs) > max(len(ours), len(theirs)) / 2


def rules_in(prompt: str) -> list[str]:
    """The sentences in which a person instructs or corrects, without a leading "no,"."""
    found = []
    for at, said in enumerate(splits.sentences(prompt[:_OPENING_CHARS].partition("```")[0])):
        sentence = _LEAD_IN.sub("", said.strip())
        if not 0 < len(sentence) <= _LONGEST_RULE or sentence.endswith(("?", "？")):
            continue
        corrects = at < 2 and english.objects(prompt) and not english.is_chore(sentence)
        instructs = english.states_rule(sentence) or _INSTRUCTS.search(sentence)
        if (corrects or instructs) and claim(sentence) and not english.is_assent(sentence):
            found.append(sentence)
    return found


def _opposite(term: str) -> str:
    return term[1:] if term.startswith("-") else f"-{term}"

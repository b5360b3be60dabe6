"""Comparing what two notes say by their words."""

import re
import unicodedata
from functools import lru_cache

from afterword.text import english, words

_REPEATED = 0.85  # The share of its terms.
_FILLERS = frozenset("a an the we our please that is are just".split())
_NEGATIONS = frozenset("no not never nothing none without avoid stop stopped".split())
_CONTRACTED = re.compile(r"(?i)\b(?:(ca)nn[o']t|(\w+)n't)\b")
# Inside a word or before it, a sign has a meaning: `.env`, `-f`, `C++`, `3.11`.
_OPENERS, _CLOSERS = "\"'`([“‘*", "\"'`)]”’*.,;:!。！"
_PLAIN = re.compile(r"[^\W\d_]+(?:[-'./][^\W\d_]+)*")


@lru_cache(maxsize=20_000)
def gist(text: str) -> tuple[str, ...]:
    """The same for near-copies: texts that differ in case, punctuation and filler words alone."""
    tokens = _tokens(text)
    kept = (
        token.casefold() if _PLAIN.fullmatch(token) else token
        for at, token in enumerate(tokens)
        if token.casefold() not in _FILLERS or (token == "A" and at)  # As in "plan A".
    )
    return tuple(kept) or (text,)


def negated(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(gist(text))


def agree(one: str, other: str) -> bool:
    """False if a negation, a number, a name or just a word or two sets them apart."""
    if negated(one) != negated(other) or _numbers(one) != _numbers(other):
        return False
    if english.tells_of_change(one) != english.tells_of_change(other):
        return False
    if _names(one) - words.terms(other) and _names(other) - words.terms(one):
        return False
    if len(gist(one)) != len(gist(other)):
        return True
    pairs = zip(gist(one), gist(other), strict=True)
    return not 0 < sum(words.stem(a) != words.stem(b) for a, b in pairs) <= 2


def repeats(text: str, other: str) -> bool:
    """Whether `text` says all that `other` does, with no change of a number or a negation."""
    ours, theirs = words.terms(text), words.terms(other)
    if len(ours & theirs) < _REPEATED * len(theirs) or negated(text) != negated(other):
        return False
    if english.tells_of_change(text) and not english.tells_of_change(other):
        return False
    return _numbers(text) == _numbers(other)


def names(text: str, name: str) -> bool:
    """Whether the text has the name as a whole word."""
    text, name = text.casefold(), name.casefold()
    whole = rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
    return name in text and bool(re.search(whole, text))


def _tokens(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    text = _CONTRACTED.sub(lambda match: f"{match[1] or match[2]} not", text)
    stripped = (token.lstrip(_OPENERS).rstrip(_CLOSERS) for token in text.split())
    return [token for token in stripped if token not in ("", "—", "–")]


def _numbers(text: str) -> list[str]:
    return sorted(re.findall(r"\d+(?:\.\d+)*", text))


def _names(text: str) -> set[str]:
    return words.terms(" ".join(token for token in _tokens(text)[1:] if not token.islower()))

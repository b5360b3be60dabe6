"""Comparing a rule with another rule, and with the prompt that it is said to come from."""

import re
from collections.abc import Iterator

from afterword.text import claims, comparison, english, own_words, splits, words

_MOST_SENTENCES = 3
_MOST_ADDED_TERMS = 2
_WORD = re.compile(r"[!-~]+")
_PLAIN_WORD = re.compile(r"[A-Za-z]+(?:['-][A-Za-z]+)*")
_PUNCTUATION = "\"'`*()[],;:!?"
# These are no terms, and yet "before a commit" is not "after a commit".
_RELATIONS = frozenset("before after over only unless until on off all any".split())


def said_in(rule: str, prompt: str) -> str:
    """The sentences in which the person says this rule themselves, if there are any.

    An agent may add two plain words to a correction. It may not add a command, an address or a
    number, nor turn a "do not" into a "do".
    """
    own, claim = own_words.of(prompt), claims.claim(rule)
    if has_new_literals(rule, own):
        return ""
    terms, best, fewest = claims.unsigned(claim), "", _MOST_ADDED_TERMS + 1
    for stretch in _stretches(own):
        theirs = claims.claim(stretch)
        added = terms - claims.unsigned(theirs)
        if len(added) >= fewest or claims.unsigned(claim - theirs) != added:
            continue
        shared = len(terms) - len(added)
        if shared and (not added or (shared >= len(added) and english.directs(stretch))):
            best, fewest = stretch, len(added)
    return best


def has_new_literals(text: str, source: str) -> bool:
    """Whether `text` has a path, an address, a flag or a number that `source` lacks."""
    found = (word.strip(_PUNCTUATION).rstrip(f".{_PUNCTUATION}") for word in _WORD.findall(text))
    literals = (word for word in found if not _PLAIN_WORD.fullmatch(word))
    return any(word.casefold() not in source.casefold() for word in literals)


def restates(new: str, old: str) -> bool:
    """It asks for what the old one does, and rules out nothing more."""
    ours, theirs = claims.claim(new), claims.claim(old)
    if comparison.gist(new) == comparison.gist(old):
        return True
    if not ours or not ours <= theirs or _relations(new) != _relations(old):
        return False
    if _asked_for(new) != _asked_for(old):
        return False
    return bool(_asked_for(new)) or ours == theirs


def reverses(new: str, old: str) -> bool:
    """It speaks of just the same things, and turns one of them round."""
    ours, theirs = claims.claim(new), claims.claim(old)
    same_things = claims.unsigned(ours) == claims.unsigned(theirs)
    return same_things and _relations(new) == _relations(old) and claims.clash(ours, theirs)


def _stretches(text: str) -> Iterator[str]:
    """The shortest first."""
    parts = [list(splits.sentences(part)) for part in text.split(own_words.GAP)]
    for size in range(1, _MOST_SENTENCES + 1):
        for sentences in parts:
            for at in range(len(sentences) - size + 1):
                yield "".join(sentences[at : at + size]).strip()


def _asked_for(rule: str) -> list[str]:
    """In order, since "tabs over spaces" is not "spaces over tabs"."""
    claim = claims.claim(rule)
    terms = (term for word in words.split(rule) for term in sorted(words.word_terms(word)))
    return list(dict.fromkeys(term for term in terms if term in claim))


def _relations(rule: str) -> frozenset[str]:
    return _RELATIONS.intersection(comparison.gist(rule))

"""What the wording of a prompt says about it. The word lists are English; elsewhere, nothing."""

import re

from afterword.search import words


def _terms(text: str) -> frozenset[str]:
    return frozenset(words.terms(text))


_ASSENT = _terms(
    """yeah yep yup yea sure right fine good great nice cool perfect awesome lovely brilliant
    excellent thanks thank thx ty cheers ahead go going continue proceed carry keep next sounds
    looks lgtm makes sense agreed exactly correct nope nah never mind nevermind nvm wait hold sec
    stop cancel done hi hello hey morning afternoon evening night bye later tomorrow today hmm hm
    huh oh ah lol wow try retry way first second third last option work works worked ready help
    understood gotcha enough lot like love alright sorry back see"""
)
_CHORES = _terms(
    """git status diff log commit push pull fetch rebase merge squash stash pop stage unstage
    amend checkout switch branch main master origin remote upstream pr request open draft run
    rerun test suite unit lint linter format formatter fmt typecheck type check build rebuild
    compile clean tidy install dependencies deps start restart dev server show list print file
    change everything latest current recent few message write make new create fix error warning
    failing failure green pass undo revert summarize summarise summary code repo whole full quick
    uncommitted untracked modified left working tree update ci locally local sync bump version
    unused import remove delete explain look give tell whatever need sensible short complain
    directory folder output line far"""
)
_ASKING = re.compile(
    r"(?:^|[.!:,;]\s|\b(?:and|so|but|again|btw|me|remember|know)\s)\s*"
    r"(?:what|which|why|how|where|when|who)(?:'?s)?\b"
    r"|^(?:did|do|does|is|are|was|were|have|has|should|remind)\s(?!it\b|that\b|the same\b)",
    re.IGNORECASE,
)
_WANTS_KNOWLEDGE = re.compile(r"\b(?:how (?:do|did|should|to|are|is)|why|which|where|who)\b", re.I)
_POINTING = re.compile(
    r"^(?:and|but|so|also|ok|what about|how about|same)\b"
    r"|\b(?:it|its|that|those|them|they|there|these|this one|the same)\b",
    re.IGNORECASE,
)
_CHANGING = re.compile(
    r"\b(?:no longer|any ?more|instead|from now on|going forward|these days|used to|previously"
    r"|(?:switch|mov|migrat|replac|renam|chang|rais|lower|reduc|increas|bump|dropp|remov|retir"
    r"|revert|supersed|deprecat|swapp|upgrad|downgrad|shorten|extend|tighten|relax|ditch|scrapp)"
    r"(?:ed|ing)|is gone|are gone|now|old|earlier|former(?:ly)?|actually|turn(?:s|ed) out|wrong"
    r"|scratch that|down (?:to|from)|up (?:to|from))\b",
    re.IGNORECASE,
)
_LONGEST_SMALL_TALK = 200


def is_assent(prompt: str) -> bool:
    """ "yes, go ahead": nothing to look up."""
    return len(prompt) <= _LONGEST_SMALL_TALK and words.terms(prompt) <= _ASSENT


def is_chore(prompt: str) -> bool:
    """ "run the tests and push": an everyday order that names nothing particular."""
    if len(prompt) > _LONGEST_SMALL_TALK or _WANTS_KNOWLEDGE.search(prompt):
        return False
    return not particulars(prompt)


def particulars(prompt: str) -> set[str]:
    return {term for term in words.terms(prompt) - _ASSENT - _CHORES if not _is_count(term)}


def _is_count(term: str) -> bool:
    return term.isdigit() and len(term) <= 2


def is_question(prompt: str) -> bool:
    return prompt.rstrip().endswith(("?", "？")) or bool(_ASKING.search(prompt[:300]))


def leans_on_context(prompt: str) -> bool:
    """ "and why was that?": too short to be understood without the prompt before it."""
    if len(prompt) > _LONGEST_SMALL_TALK:
        return False
    count = len(words.terms(prompt))
    return count == 0 or (count <= 4 and bool(_POINTING.search(prompt)))


def tells_of_change(text: str) -> bool:
    return bool(_CHANGING.search(text))

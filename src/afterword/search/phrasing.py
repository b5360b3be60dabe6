"""What a text's wording says about it. The word lists are English, and silent on other text."""

import re
from functools import lru_cache

from afterword.search import words

_PUNCTUATION = str.maketrans(dict.fromkeys('.,:;!?()*`"', " ") | {"’": "'"})


class _Cues:
    """Words and phrases to look for. Every passage is checked, and a regex is too slow for that."""

    def __init__(self, single: str, phrases: str) -> None:
        self._words = frozenset(single.split())
        self._phrases = [f" {phrase} " for phrase in phrases.split(",")]

    def search(self, text: str) -> bool:
        found, line = _plain(text)
        return not self._words.isdisjoint(found) or any(map(line.__contains__, self._phrases))


@lru_cache(maxsize=4)
def _plain(text: str) -> tuple[list[str], str]:
    found = text.lower().translate(_PUNCTUATION).split()
    return found, f" {' '.join(found)} "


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
    directory folder output line far edit typo comment docstring function method readme simpler
    simply shorter longer clearer session discard local rename add variable many count call
    reset restore log history tag conflict resolve save close clear paste copy
    two three four five ten pytest jest vitest mypy ruff eslint prettier tsc npm pnpm yarn cargo
    clippy gradle rustfmt gofmt black"""
)
# Words about the conversation itself, which name no subject.
_REFERRING = _terms(
    """reason alternative instead use used hit seen happen happened decide decided decision choose
    chose pick picked problem issue catch downside wrong exactly mean earlier originally time
    remind remember different"""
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
    r"|\b(?:it|its|that|those|them|they|there|these|this|the same)\b",
    re.IGNORECASE,
)
_CHANGING = _Cues(
    """anymore instead previously now old earlier former formerly actually wrong switched switching
    moved moving migrated migrating replaced replacing renamed renaming changed changing raised
    raising lowered lowering reduced reducing increased increasing bumped dropped dropping removed
    removing retired reverted superseded deprecated swapped upgraded downgraded shortened extended
    tightened relaxed ditched scrapped gone replaces supersedes""",
    "no longer,any more,going forward,these days,used to,turns out,turned out,scratch that,"
    "down to,down from,up to,up from,switch to,switch from,took over,takes over,taken over",
)
_RULING = _Cues(
    "always never must don't dont only rule policy convention decided agreed",
    "from now on,from here on,has to,have to,do not,instead of,rather than",
)
_REPORTING = _Cues(
    "test tests suite pass passes passed green commit commits committed",
    "i ran,i checked,i tested,i added,i updated,i changed,i also,i have,i did,i read,i started,"
    "i began,i left",
)
_DIRECTING = re.compile(r"\b(?:always|never|must|from now on|going forward)\b", re.IGNORECASE)
_RECOLLECTING = re.compile(
    r"\b(?:we|our|ours|us|did|didn'?t|(?:wh\w+|how) (?:was|were)"
    r"|again|usual|remind|before|last time)\b",
    re.IGNORECASE,
)
_TEXTBOOK = re.compile(
    r"\b(?:differences? between|vs|versus|in general|what(?: is|'?s) an?|pros and cons)\b",
    re.IGNORECASE,
)
_OBJECTING = re.compile(
    r"^\W*(?:(?:no+|nope|nah)\b(?! (?:need|problem|worries|rush|idea|thanks))|wrong\b|wait\b"
    r"|actually\b|not (?:that|quite|like)\b|(?:undo|revert) (?:that|it)\b|hold on\b|still\b)"
    r"|\b(?:that(?:'?s| is) (?:not|wrong|incorrect)|i (?:said|told you|meant)|scratch that"
    r"|(?:did|does|do)(?: not|n'?t) (?:help|fix|work)|still (?:fail|break|broken|happen|crash))",
    re.IGNORECASE,
)
_RETRACTING = re.compile(
    r"\b(?:I was (?:wrong|mistaken)|my (?:earlier |first |previous |last )?(?:guess|theory|mistake"
    r"|diagnosis|hypothesis)|(?:was|is)(?: not|n't) the (?:cause|problem|culprit)|red herring"
    r"|(?:real|actual) (?:cause|problem|culprit)|rules? (?:that|it) out|turn(?:s|ed) out"
    r"|you(?:'re| are) right|correction(?=:))\b",
    re.IGNORECASE,
)
_EVERYDAY = _ASSENT | _CHORES | _REFERRING
_OPENING_CHARS = 300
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
    return prompt.rstrip().endswith(("?", "？")) or bool(_ASKING.search(prompt[:_OPENING_CHARS]))


def leans_on_context(prompt: str) -> bool:
    """ "and why was that?": too short to be understood without the prompt before it."""
    if len(prompt) > _LONGEST_SMALL_TALK:
        return False
    count = len(words.terms(prompt) - _REFERRING - _ASSENT)
    return count == 0 or (count <= 3 and bool(_POINTING.search(prompt)))


def tells_of_change(text: str) -> bool:
    return _CHANGING.search(text)


def states_rule(text: str) -> bool:
    return _RULING.search(text)


def reports_work(text: str) -> bool:
    """It tells what was done, as in "I ran the tests", rather than what is so."""
    return _REPORTING.search(text)


def directs(prompt: str) -> bool:
    """The person lays down a standing rule."""
    return bool(_DIRECTING.search(prompt[: 2 * _OPENING_CHARS]))


def recollects(prompt: str) -> bool:
    """It speaks of us or of the past, as in "what did we pick?"."""
    return bool(_RECOLLECTING.search(prompt[:_OPENING_CHARS]))


def is_textbook(prompt: str) -> bool:
    """It asks for general knowledge, as in "PUT vs PATCH"."""
    return bool(_TEXTBOOK.search(prompt[:_OPENING_CHARS]))


def objects(prompt: str) -> bool:
    """The person corrects the answer before, as in "no, we use pnpm here"."""
    return bool(_OBJECTING.search(prompt[:_OPENING_CHARS]))


def retracts(answer: str) -> bool:
    """The agent takes back what it said before."""
    return bool(_RETRACTING.search(answer[: 2 * _OPENING_CHARS]))


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY

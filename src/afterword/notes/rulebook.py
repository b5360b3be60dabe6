"""What the agent's instruction files say. Its host gives it those in every session."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from afterword.code import contents, packages
from afterword.memory import Place
from afterword.notes import statements
from afterword.notes.statements import Claim
from afterword.search import passages, phrasing

FILE = "AGENTS.md"
_FILES = FILE, "CLAUDE.md"
_COVERED = 0.8

_Rules = dict[str, list[Claim]]  # By each of their terms.


class Rulebook:
    def __init__(self, place: Place, names: Sequence[str] = _FILES) -> None:
        self._place, self._names = place, names

    def __bool__(self) -> bool:
        return bool(self._files)

    def says(self, sentence: str) -> str:
        """The file that says all of it, if one does."""
        if not self._files or not (claim := statements.claim(sentence)):
            return ""
        known = (any(term in rules for rules in self._files.values()) for term in claim)
        if sum(known) < _COVERED * len(claim):
            return ""
        # A number or a negation that the rule lacks is news, however small a part it is.
        vital = {term for term in claim if term[0] == "-" or term[0].isdigit()}
        for name, rules in self._files.items():
            shared = Counter(rule for term in claim for rule in rules.get(term, ()))
            for rule, count in shared.items():
                covers = count >= _COVERED * len(claim) and vital <= rule
                if covers and not statements.clash(claim, rule):
                    return name
        return ""

    def says_all(self, text: str) -> str:
        file = ""
        for sentence in passages.sentences(text) if self else ():
            tells = statements.claim(sentence) and not phrasing.is_assent(sentence)
            if tells and not (file := self.says(sentence)):
                break
        return file

    @cached_property
    def _files(self) -> dict[str, _Rules]:
        """Hosts read those from the root down to the session's folder."""
        root, none = self._place.root, _Rules()
        paths = (
            posixpath.join(f, name)
            for f in packages.above(self._place.folder)
            for name in self._names
        )
        read = {p: contents.derived(root, p, _parse, missing=none, unread=none) for p in paths}
        return {path: rules for path, rules in read.items() if rules}


def _parse(content: bytes) -> _Rules:
    """Each sentence, and each short paragraph or item, whose lines may be wrapped."""
    items = [""]
    for line in content.decode("utf-8-sig", "replace").splitlines():
        if not line.strip() or line.lstrip()[0] in "-*+#|0123456789" or items[-1][:2] == " #":
            items.append("")
        items[-1] += f" {line.strip()}"
    short = (item for item in items if len(item) <= passages.PASSAGE_CHARS)
    texts = [*short, *(sentence for item in items for sentence in passages.sentences(item))]
    rules = defaultdict(list)
    for claim in set(map(statements.claim, texts)):
        for term in claim:
            rules[term].append(claim)
    return dict(rules)

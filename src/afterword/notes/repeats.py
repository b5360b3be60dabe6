"""What the person has had to say again and again, which belongs in the instruction file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from afterword.memory import Turn
from afterword.notes import marks, statements
from afterword.notes.statements import Claim
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

SESSIONS = 3
_LATEST_TURNS = 5_000
_SHARED = 0.5  # tests/code/test_rules.py has the wordings that this must join and tell apart.


class Repeat(NamedTuple):
    claim: Claim  # As it was first said.
    sayings: list[tuple[Turn, str]]  # Oldest first.

    @property
    def sessions(self) -> int:
        return len({(turn.host, turn.session) for turn, _ in self.sayings})


def find(vault: Vault, projects: Sequence[str]) -> list[Repeat]:
    """The most often said first."""
    turns = vault.memories.newest(Selection(projects=projects, kind="turn"), _LATEST_TURNS)
    muted = marks.marked(vault, "muted")
    groups: list[Repeat] = []
    group_of: dict[Claim, Repeat] = {}
    having: dict[str, list[Claim]] = defaultdict(list)
    for turn in reversed(turns):
        if not isinstance(turn, Turn) or turn.scripted or turn.author or turn.id in muted:
            continue
        for sentence in (rule for prompt in turn.prompts for rule in statements.rules_in(prompt)):
            if (claim := statements.claim(sentence)) not in group_of:
                shared = Counter(other for term in claim for other in having[term])
                alike = (
                    group_of[other]
                    for other, count in shared.most_common()
                    if _alike(claim, other, count)
                    if not statements.clash(claim, group_of[other].claim)
                )
                if not (group := next(alike, None)):
                    groups.append(group := Repeat(claim, []))
                group_of[claim] = group
                for term in claim:
                    having[term].append(claim)
            group_of[claim].sayings.append((turn, sentence))
    return sorted((g for g in groups if g.sessions >= SESSIONS), key=lambda g: -g.sessions)


def _alike(one: Claim, other: Claim, shared: int) -> bool:
    """Two of equal length that differ in a word are two rules, as with "pnpm" and "yarn" in it."""
    share = shared / (len(one) + len(other) - shared)
    nested = one <= other or other <= one
    return (share >= _SHARED if nested else share > _SHARED) and not statements.clash(one, other)

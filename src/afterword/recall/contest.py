"""Deciding which of the best-matching memories may be injected, and how likely each is to help."""

import math

import numpy as np

from afterword.memory import SHORT_ID, Note, Turn
from afterword.notes import marks
from afterword.recall import revisions, sources
from afterword.recall.packing import Contender
from afterword.recall.session import Session
from afterword.search import ranking, words
from afterword.search.candidates import Search
from afterword.search.index import tag
from afterword.search.ranking import Hit
from afterword.search.shard import Mask, Rows
from afterword.vault.store import Vault

# benchmarks/recall.py
_MOST_MEMORIES = 6
_TEMPERATURE = 1.5
_BELOW_BAR = 2.0  # Once one memory passes, others may come from this far below.
_LEAST_CHANCE = 0.04
_REVISED_FROM = 0.12  # The chance from which a memory is checked for revisions,
_MOST_CHECKED = 2
_MAY_REVISE = 0.05  # and those from which a later one joins it, or has to.
_REVISES = 0.7
_LONG_MEMORY = 4  # Passages. Another part of a memory this long may be injected later.


class Contest:
    def __init__(
        self, vault: Vault, search: Search, session: Session, pool: Rows, allowed: Mask
    ) -> None:
        self._vault, self._search, self._session = vault, search, session
        self._pool, self._allowed = pool, allowed
        self._sources = sources.notes_by_turn(vault)
        self._entered: dict[str, Contender] = {}
        self._hits: dict[str, Hit] = {}
        self._refusals: dict[str, str] = {}

    @property
    def contenders(self) -> list[Contender]:
        return [c for id, c in self._entered.items() if id not in self._refusals]

    @property
    def refused(self) -> list[Contender]:
        return [c for id, c in self._entered.items() if id in self._refusals]

    def run(self, hits: list[Hit], bar: float) -> None:
        leading = list(dict.fromkeys(hit.id for hit in hits))[:_MOST_MEMORIES]
        self._enter([hit for hit in hits if hit.id in leading])
        for contender in self.contenders:
            self._check_marks(contender)
        self._weigh(bar)
        likeliest = sorted(self.contenders, key=lambda c: -c.chance)
        for place, contender in enumerate(likeliest):
            self._follow_sequel(contender)
            if place < _MOST_CHECKED and contender.chance >= _REVISED_FROM:
                self._follow_revisions(contender, wide=place == 0)
        for contender in self.contenders:
            self._check_marks(contender)
            self._check_novelty(contender)
        self._settle_needs()

    def _enter(self, hits: list[Hit]) -> None:
        for hit in hits:
            if hit.id not in self._entered and (memory := self._vault.memories.get(hit.id)):
                self._entered[hit.id], self._hits[hit.id] = Contender(memory, hit.score, {}), hit
            if contender := self._entered.get(hit.id):
                number = hit.row - int(self._search.shard.first[hit.row])
                contender.passages.setdefault(number, (hit.passage, hit.score))

    def _refuse(self, contender: Contender, reason: str) -> None:
        if self._refusals.setdefault(contender.memory.id, reason) == reason:
            contender.reason = reason

    def _check_marks(self, contender: Contender) -> None:
        if marks.value(self._vault, contender.memory.id, "muted"):
            self._refuse(contender, "muted")
        for note in self._sources.get(contender.memory.id, ()):
            if marks.replaced_by(self._vault, note):
                self._refuse(contender, f"led to the note {note.id[:SHORT_ID]}, since replaced")
            elif (rival := self._entered.get(note.id)) or note.id in self._session.shown:
                self._refuse(contender, f"the note {note.id[:SHORT_ID]} came from it")
                if rival:
                    rival.score = max(rival.score, contender.score)

    def _weigh(self, bar: float) -> None:
        """What the session has already takes its share, so that nothing weaker fills its place."""
        best = max((contender.score for contender in self.contenders), default=0)
        odds = [math.exp((c.score - best) / _TEMPERATURE) for c in self.contenders]
        for contender, each in zip(self.contenders, odds, strict=True):
            contender.chance = each / sum(odds)
            scored = f"score {contender.score:.1f}"
            contender.reason = f"{self._match(contender)} ({scored}, bar {bar:.1f})"
            if best < bar or contender.score < bar - _BELOW_BAR:
                self._refuse(contender, f"too weak a match ({scored}, bar {bar:.1f})")
            elif contender.chance < _LEAST_CHANCE and contender.score < best:
                self._refuse(contender, f"far behind the best match ({scored} against {best:.1f})")

    def _match(self, contender: Contender) -> str:
        held = words.terms(self._hits[contender.memory.id].passage.searched)
        asked = (word for text in self._search.query.segments[:2] for word in words.split(text))
        shared = dict.fromkeys(w.strip("?.,:;!\"'()`") for w in asked if held & words.word_terms(w))
        return f"shares {len(shared)} of the prompt's words" if shared else "close in meaning"

    def _follow_sequel(self, contender: Contender) -> None:
        turn = contender.memory
        if not isinstance(turn, Turn) or contender.needs:
            return
        following = self._vault.memories.beside(turn, later=True)
        if not isinstance(following, Turn) or not (how := revisions.sequel(turn, following)):
            return
        rows = np.flatnonzero((self._search.shard.memory == tag(following.id)) & self._allowed)
        if later := self._bring_in(rows[:_LONG_MEMORY], contender, 1.0):
            self._link(contender, later, f"{how} by {following.id[:SHORT_ID]}")
            self._follow_sequel(later)

    def _follow_revisions(self, contender: Contender, *, wide: bool, again: bool = True) -> None:
        shard, hit = self._search.shard, self._hits[contender.memory.id]
        rows = revisions.likely(
            self._search, self._pool, self._allowed, hit, contender.memory, wide=wide
        )
        by_memory: dict[int, dict[int, float]] = {}
        for row, chance in rows.items():
            by_memory.setdefault(int(shard.first[row]), {})[row] = chance
        for chances in sorted(by_memory.values(), key=lambda c: -sum(c.values()))[:2]:
            if (chance := sum(chances.values())) < _MAY_REVISE:
                break
            later = self._bring_in(np.array(sorted(chances)), contender, chance, chances)
            if not later or chance < _REVISES:
                continue
            if not contender.needs:
                self._link(contender, later, f"earlier, see {later.memory.id[:SHORT_ID]}")
            if again:  # A fact can change twice.
                self._follow_revisions(later, wide=False, again=False)

    def _bring_in(
        self, rows: Rows, earlier: Contender, chance: float, by_row: dict[int, float] | None = None
    ) -> Contender | None:
        if not (hits := ranking.rank(self._search, rows)):
            return None
        self._enter(hits)
        if not (later := self._entered.get(hits[0].id)):
            return None
        if by_row:
            self._favour(later, by_row)
        if self._refusals.pop(later.memory.id, None) or not later.reason:
            later.reason, later.chance = f"may revise {earlier.memory.id[:SHORT_ID]}", 0
        later.chance = min(1, later.chance + earlier.chance * chance)
        return later

    def _favour(self, later: Contender, by_row: dict[int, float]) -> None:
        """Of a revising memory, quote what speaks of the same things as the earlier one."""
        first, total = int(self._search.shard.first[next(iter(by_row))]), sum(by_row.values())
        for number, (passage, score) in later.passages.items():
            later.passages[number] = passage, score + by_row.get(first + number, 0) / total

    def _link(self, earlier: Contender, later: Contender, remark: str) -> None:
        if isinstance(later.memory, Note) and isinstance(earlier.memory, Turn):
            self._refuse(earlier, f"the later note {later.memory.id[:SHORT_ID]} covers it")
        earlier.needs, earlier.remarks = later, (*earlier.remarks, remark)

    def _check_novelty(self, contender: Contender) -> None:
        # The host keeps what we injected until it compacts, so a repeat only costs tokens.
        if (shown := self._session.shown.get(contender.memory.id)) is None:
            return
        shard, row = self._search.shard, self._hits[contender.memory.id].row
        long = shard.end[row] - shard.first[row] >= _LONG_MEMORY
        if long and row - shard.first[row] not in shown and contender.chance > 0.5:
            contender.passages = {n: p for n, p in contender.passages.items() if n not in shown}
        else:
            self._refuse(contender, "this session has it already")

    def _settle_needs(self) -> None:
        """Latest first, so that a refusal passes down a chain of revisions."""
        for contender in sorted(self.contenders, key=lambda c: -c.memory.time):
            if (later := contender.needs) and later.memory.id in self._refusals:
                self._refuse(contender, f"revised by {later.memory.id[:SHORT_ID]}")

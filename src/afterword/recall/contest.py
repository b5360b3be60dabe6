"""Deciding which of the best-matching memories may be injected, and how likely each is to help."""

import math

import numpy as np

from afterword.memory import SHORT_ID, Memory, Note, Turn
from afterword.notes import marks, statements
from afterword.recall import corrections, revisions, sources
from afterword.recall.bearings import Bearings
from afterword.recall.packing import Contender
from afterword.recall.session import Session
from afterword.search import ranking
from afterword.search.candidates import Search
from afterword.search.index import tag
from afterword.search.passages import Trait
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
_SAYS_SO = 0.3  # Enough if the later one speaks of a change. The remark then claims less.
_LONG_MEMORY = 4  # Passages. Another part of a memory this long may be injected later.
_ANOTHER_PART = 0.5  # The chance from which it is.
_AGREEING_CHARS = 160
_MUTED = "muted"


class Contest:
    def __init__(
        self,
        vault: Vault,
        search: Search,
        session: Session,
        pool: Rows,
        allowed: Mask,
        bearings: Bearings,
    ) -> None:
        self._bearings = bearings
        self._vault, self._search, self._session = vault, search, session
        self._pool, self._allowed = pool, allowed
        self._sources = sources.notes_by_turn(vault)
        self.entered: dict[str, Contender] = {}

    @property
    def contenders(self) -> list[Contender]:
        return [contender for contender in self.entered.values() if not contender.refusal]

    def run(self, hits: list[Hit], bar: float) -> None:
        leading = list(dict.fromkeys(hit.id for hit in hits))[:_MOST_MEMORIES]
        self._enter([hit for hit in hits if hit.id in leading])
        for contender in self.contenders:
            self._prefer_notes(contender)
        self._weigh(bar)
        for place, contender in enumerate(sorted(self.contenders, key=lambda c: -c.chance)):
            self._follow_sequel(contender)
            if place < _MOST_CHECKED and contender.chance >= _REVISED_FROM:
                self._follow_revisions(contender, wide=place == 0)
        for contender in self.contenders:
            self._prefer_notes(contender)
        self._follow_corrections()
        for contender in self.contenders:
            self._check_novelty(contender)
            self._check_rules(contender)
            contender.marks, contender.merit, _ = self._bearings.of(contender.memory)
        # Latest first, so that a refusal passes down a chain of revisions.
        for contender in sorted(self.contenders, key=lambda c: -c.memory.time):
            if contender.needs and contender.needs.refusal:
                contender.refusal = f"revised by {_short(contender.needs.memory)}"

    def _enter(self, hits: list[Hit]) -> Contender | None:
        """Returns the contender of the first."""
        for hit in hits:
            if hit.id not in self.entered and (memory := self._vault.memories.get(hit.id)):
                muted = _MUTED if marks.value(self._vault, hit.id, "muted") else ""
                self.entered[hit.id] = Contender(memory, hit, hit.score, {}, refusal=muted)
            if contender := self.entered.get(hit.id):
                number = hit.row - int(self._search.shard.first[hit.row])
                contender.passages.setdefault(number, (hit.passage, hit.score))
        return self.entered.get(hits[0].id) if hits else None

    def _prefer_notes(self, turn: Contender) -> None:
        """A note stands for the turn that it came from, and so does the note that replaced it."""
        for note in self._sources.get(turn.memory.id, ()):
            current = (
                marks.history(self._vault, note)[0]
                if marks.replaced_by(self._vault, note)
                else note
            )
            if current is not note:
                turn.refusal = f"it led to the note {_short(note)}, which was replaced"
                self._enter(self._skim(self._rows(current), turn.score))
            elif note.id in self.entered or note.id in self._session.shown:
                turn.refusal = f"the note {_short(note)} came from it"
            if rival := self.entered.get(current.id):
                rival.score, rival.chance = (
                    max(rival.score, turn.score),
                    max(rival.chance, turn.chance),
                )
                rival.reason = rival.reason or f"stands for {_short(turn.memory)}"

    def _weigh(self, bar: float) -> None:
        """What the session has already takes its share, so that nothing weaker fills its place."""
        contenders = self.contenders
        best = max((contender.score for contender in contenders), default=0)
        odds = [math.exp((contender.score - best) / _TEMPERATURE) for contender in contenders]
        passing = best >= bar
        merits = [
            self._bearings.of(c.memory).merit if passing and c.score >= bar - _BELOW_BAR else 0
            for c in contenders
        ]
        today = [each * math.exp(m / _TEMPERATURE) for each, m in zip(odds, merits, strict=True)]
        for contender, each, now in zip(contenders, odds, today, strict=True):
            # One that the code has left behind makes room for others, and keeps its own.
            contender.chance = max(each / sum(odds), now / sum(today))
            scored = f"score {contender.score:.1f}"
            if best < bar or contender.score < bar - _BELOW_BAR:
                contender.refusal = f"too weak a match ({scored}, bar {bar:.1f})"
            elif contender.chance < _LEAST_CHANCE and contender.score < best:
                contender.refusal = f"far behind the best match ({scored} against {best:.1f})"
            elif contender.score < bar:
                contender.reason = f"close behind a match that passed ({scored}, bar {bar:.1f})"
            else:
                shared = self._search.coverage(np.array([contender.hit.row]))[0]
                how = "in words and meaning" if shared else "in meaning"
                how = how if self._search.index.encoder else "in words"
                contender.reason = f"matches the prompt {how} ({scored}, bar {bar:.1f})"

    def _follow_sequel(self, contender: Contender) -> None:
        if contender.needs or not (sequel := corrections.sequel(self._vault, contender.memory)):
            return
        if later := self._bring_in(self._rows(sequel[0]), contender, 1.0):
            self._link(contender, later, corrections.remark(*sequel))
            self._follow_sequel(later)

    def _follow_corrections(self) -> None:
        """However a memory came in, it is not injected without the person's word against it."""
        checked: set[str] = set()
        while unchecked := [c for c in self.contenders if c.memory.id not in checked]:
            checked.add((contender := unchecked[0]).memory.id)
            turn, reviser = corrections.by_person(self._vault, contender.memory), contender.needs
            if not turn or (reviser and reviser.memory.id == turn.id):
                continue
            rows = self._rows(turn, self._search.shard.alive)  # Even if it never ended.
            if not (later := self._bring_in(rows, contender, 1.0)):
                contender.refusal = f"{corrections.remark(turn)}, which cannot be given"
                continue
            self._link(contender, later, corrections.remark(turn))
            if reviser and not later.needs and reviser.memory.time > turn.time:
                later.needs = reviser

    def _follow_revisions(self, contender: Contender, *, wide: bool, again: bool = True) -> None:
        search, shard = self._search, self._search.shard
        rows = revisions.likely(
            search, self._pool, self._allowed, contender.hit, contender.memory, wide=wide
        )
        by_memory: dict[int, dict[int, float]] = {}
        for row, chance in rows.items():
            by_memory.setdefault(int(shard.first[row]), {})[row] = chance
        for first, chances in sorted(by_memory.items(), key=lambda m: -sum(m[1].values()))[:2]:
            if (chance := sum(chances.values())) < _MAY_REVISE:
                break
            if self._is_aside(first, contender):
                continue
            if not (later := self._bring_in(np.array(sorted(chances)), contender, chance)):
                continue
            # Of a revising memory, quote what speaks of the same things as the earlier one.
            for number, (passage, score) in later.passages.items():
                later.passages[number] = passage, score + chances.get(first + number, 0) / chance
            if contender.needs:
                continue
            if chance >= _REVISES:
                self._link(contender, later, f"earlier, see {_short(later.memory)}")
                if again:  # A fact can change twice.
                    self._follow_revisions(later, wide=False, again=False)
            elif chance >= _SAYS_SO and search.has(np.array([*chances]), Trait.CHANGE).any():
                contender.needs, contender.remarks = later, (*contender.remarks, "earlier")

    def _is_aside(self, row: int, earlier: Contender) -> bool:
        """What holds in another package, or on an unmerged branch, revises nothing here."""
        n = int(self._search.shard.n[row])
        stored = self._search.index.read([n]).get(n)
        later = self._vault.memories.get(stored.memory) if stored else None
        standing = self._bearings.of
        return later is not None and standing(later).aside != standing(earlier.memory).aside

    def _bring_in(self, rows: Rows, earlier: Contender, chance: float) -> Contender | None:
        """Enter a later memory on the strength of an earlier one, however it matches the prompt."""
        shard = self._search.shard
        known = (
            c
            for c in self.entered.values()
            if len(rows) and shard.first[c.hit.row] == shard.first[rows[0]]
        )
        later = self._enter(self._skim(rows, next(known, earlier).score))
        if not later or later.refusal == _MUTED:
            return None
        if later.refusal or not later.reason:
            later.reason, later.refusal, later.chance = (
                f"may revise {_short(earlier.memory)}",
                "",
                0,
            )
        later.chance = min(1, later.chance + earlier.chance * chance)
        return later

    def _link(self, earlier: Contender, later: Contender, remark: str) -> None:
        if isinstance(later.memory, Note) and isinstance(earlier.memory, Turn):
            earlier.refusal = f"the later note {_short(later.memory)} covers it"
        earlier.needs, earlier.remarks = later, (*earlier.remarks, remark)

    def _check_novelty(self, contender: Contender) -> None:
        # The host keeps what we injected until it compacts, so a repeat only costs tokens.
        if contender.refusal or (shown := self._session.shown.get(contender.memory.id)) is None:
            return
        shard, row = self._search.shard, contender.hit.row
        long = shard.end[row] - shard.first[row] >= _LONG_MEMORY
        if long and row - shard.first[row] not in shown and contender.chance > _ANOTHER_PART:
            contender.passages = {n: p for n, p in contender.passages.items() if n not in shown}
        else:
            contender.refusal = "this session has it already"

    def _check_rules(self, contender: Contender) -> None:
        rulebook, memory = self._bearings.rulebook, contender.memory
        if contender.refusal or not rulebook:
            return
        if isinstance(memory, Note):
            file = rulebook.says_all(memory.text)
        else:  # The person laid the rule down and the agent agreed, or the agent recited it.
            agreed = len(memory.answer) <= _AGREEING_CHARS and statements.rules_in(memory.prompt)
            file = rulebook.says_all(memory.prompt) if agreed else ""
            file = file or rulebook.says_all(contender.passages[contender.best][0].text)
        if file:
            contender.refusal = f"{file} says it already"

    def _rows(self, memory: Memory, allowed: Mask | None = None) -> Rows:
        rows = np.flatnonzero(self._search.shard.memory == tag(memory.id))
        return rows.compress((self._allowed if allowed is None else allowed)[rows])[:_LONG_MEMORY]

    def _skim(self, rows: Rows, score: float) -> list[Hit]:
        return ranking.skim(self._search, rows, score) if len(rows) else []


def _short(memory: Memory) -> str:
    return memory.id[:SHORT_ID]

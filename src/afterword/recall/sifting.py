"""Setting aside the matches that must not be given, or would tell the agent nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from afterword.memory import SHORT_ID, Memory, Note, Turn
from afterword.notes import marks, statements
from afterword.notes.rulebook import Rulebook
from afterword.recall import quoting, sentences, twins
from afterword.recall.bearings import Bearings
from afterword.recall.matches import Match, Memories
from afterword.recall.moment import Moment
from afterword.recall.sentences import Sentence
from afterword.search import passages, phrasing
from afterword.search.weights import Linear
from afterword.vault.store import Vault

_MUTED = "muted"
_TWIN = "only its prompt is the same, and that was about other work"
SHOWN = "this session has it already"

_AGREEING_CHARS = 160
_BEHIND = 2.0  # Points of score. benchmarks/real.py
_MOST_JUDGED = 4  # Each may be a question to git.


class Refusal(NamedTuple):
    match: Match
    reason: str


class Offer(NamedTuple):
    """A match with what may be quoted of it."""

    match: Match
    about: str
    shares: dict[Sentence, float]  # The chance that each is the one that helps.

    @property
    def lead(self) -> Sentence:
        """The sentence that any quotation of it has."""
        return max((s for s in self.shares if s.stands_alone), key=self.shares.__getitem__)


def eligible(
    found: list[Match], moment: Moment, memories: Memories
) -> tuple[list[Match], list[Refusal]]:
    """The quick checks, which come before the gate so that none of these can open it."""
    reasons = [ineligible(match.memory, moment, memories.vault) for match in found]
    kept = [match for match, reason in zip(found, reasons, strict=True) if not reason]
    return kept, [Refusal(*pair) for pair in zip(found, reasons, strict=True) if pair[1]]


def ineligible(memory: Memory, moment: Moment, vault: Vault) -> str:
    """The reason, if there is one."""
    if marks.value(vault, memory.id, "muted"):
        return _MUTED
    if isinstance(memory, Turn) and twins.is_twin(moment.query.text, memory):
        return _TWIN
    return ""


def turn_before(vault: Vault, memory: Memory) -> Memory | None:
    """A turn may be quoted with words of the one before, unless that is muted."""
    previous = vault.memories.beside(memory, later=False) if isinstance(memory, Turn) else None
    return None if previous and marks.value(vault, previous.id, "muted") else previous


def near_the_best(
    found: list[Match], moment: Moment, bearings: Bearings
) -> tuple[list[Match], list[Refusal]]:
    """A memory's package or branch can bring it near, but never keeps it out."""
    merits = {match.memory.id: bearings.of(match.memory).merit for match in found[:_MOST_JUDGED]}
    # The best match counts with its penalty, and every other with its bonus.
    best = max(match.score + min(merits[match.memory.id], 0) for match in found[:_MOST_JUDGED])
    most_words = max(match.signals.get("passage coverage", 0) for match in found)
    asks = phrasing.is_question(moment.prompt)
    near, refused = [], []
    for match in found:
        # An answer to a question is no worse for being old.
        has_the_words = asks and match.signals.get("passage coverage", 0) >= most_words > 0
        if has_the_words or match.score + max(merits.get(match.memory.id, 0), 0) >= best - _BEHIND:
            near.append(match)
        else:
            refused.append(Refusal(match, "far behind the best match"))
    return near, refused


def offers(
    found: list[Match], moment: Moment, memories: Memories, rulebook: Rulebook, weights: Linear
) -> Iterator[Offer | Refusal]:
    """One at a time, since reading a memory takes a while and few are wanted."""
    vault, seen = memories.vault, set()
    notes = [note for note in vault.records.latest(marks.NOTE).values() if note.turn]
    overruling = {match.needs for match in found}
    waiting = list(found)
    while waiting:
        match = waiting.pop(0)
        memory = match.memory
        if memory.id in seen:
            continue
        seen.add(memory.id)
        previous = turn_before(vault, memory)
        said = sentences.of(memory, previous, as_statement=memory.id in overruling)
        if marks.value(vault, memory.id, "muted"):
            yield Refusal(match, _MUTED)
            continue
        if not any(sentence.stands_alone for sentence in said):
            yield Refusal(match, "it has no outcome to quote")
            continue
        shares = dict(zip(said, quoting.shares(match, said, weights), strict=True))
        offer = Offer(match, passages.heading(memory, previous), shares)
        struck = _known_already(offer, moment, memories, rulebook)
        # If a note and a sentence of its turn say the same, the agent gets only the note.
        for note in (note for note in notes if note.turn == memory.id):
            current = marks.history(vault, note)[0] if marks.replaced_by(vault, note) else note
            covered = [s for s in said if statements.say_the_same(note.text, s.text)]
            struck |= dict.fromkeys(covered, f"the note {current.id[:SHORT_ID]} covers it")
            if offer.lead in covered:
                waiting.insert(0, _standing_in(current, match, found))
        left = {s: share for s, share in offer.shares.items() if s not in struck}
        if any(sentence.stands_alone for sentence in left):
            yield offer._replace(shares=left)
        else:
            yield Refusal(match, struck[offer.lead])


def _standing_in(note: Note, turn: Match, found: list[Match]) -> Match:
    own = next((match for match in found if match.memory.id == note.id), Match(note))
    reason = f"stands for {turn.memory.id[:SHORT_ID]}"
    return replace(own, score=turn.score, asked=turn.asked, reason=own.reason or reason)


def _known_already(
    offer: Offer, moment: Moment, memories: Memories, rulebook: Rulebook
) -> dict[Sentence, str]:
    """The sentences that the agent has, each with the reason."""
    memory, struck = offer.match.memory, {}
    # The host keeps what we injected until it compacts, so a repeat only costs tokens.
    if (shown := memories.session.shown.get(memory.id)) is not None:
        if offer.lead.number in shown or not phrasing.is_question(moment.prompt):
            return dict.fromkeys(offer.shares, SHOWN)
        struck = {sentence: SHOWN for sentence in offer.shares if sentence.number in shown}
    if not rulebook:
        return struck
    if file := rulebook.says_all(_agreed_rule(memory)):
        return dict.fromkeys(offer.shares, f"{file} says it already")
    for sentence in offer.shares:
        if file := rulebook.says_all(sentence.text):
            struck[sentence] = f"{file} says it already"
    return struck


def _agreed_rule(memory: Memory) -> str:
    """The prompt, if the person laid a rule down in it and the agent only agreed."""
    if isinstance(memory, Turn) and len(memory.answer) <= _AGREEING_CHARS:
        return memory.prompt if statements.rules_in(memory.prompt) else ""
    return ""

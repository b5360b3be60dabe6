"""Cutting a memory into the pieces that are searched and quoted."""

import re
from collections.abc import Iterator
from enum import IntFlag
from typing import Literal, get_args

from afterword.memory import Memory, Note, NoteKind, Plain, Turn, describe
from afterword.privacy.printable import one_line
from afterword.search import choices, phrasing, words

# benchmarks/recall.py
PASSAGE_CHARS = 300
HEADING_CHARS = 100

Source = Literal["prompt", "choice", "answer", "finding", "outcome", "note"]
KINDS: tuple[str, ...] = ("turn", *get_args(NoteKind))

_SENTENCE = re.compile(
    r".+?(?:(?<!\d)[.!?](?=\s)[ \t]*|\d\.(?= [A-Z]) |[。！？]|\n\s*|$)", re.DOTALL
)


class Trait(IntFlag):
    """What a search needs to know of a passage without reading it."""

    KIND = 0b111  # The place of its memory's kind in `KINDS`.
    PERSONAL = 1 << 3
    OPEN = 1 << 4  # Its turn has not ended.
    CHORE = 1 << 5  # It reports on an everyday order.
    CHANGE = 1 << 6  # It says that something is different now.
    OUTCOME = 1 << 7
    PROMPT = 1 << 8
    HOST = 0xFF << 16  # A hash of its host's name.


class Passage(Plain, frozen=True):
    source: Source
    text: str
    heading: str = ""  # What the turn was about. A passage seldom says so itself.

    @property
    def searched(self) -> str:
        return f"{self.heading}\n{self.text}" if self.heading else self.text


def split(memory: Memory, previous: Memory | None) -> list[Passage]:
    if isinstance(memory, Note):
        names = [entity.name for entity in memory.entities if entity.name not in memory.text]
        heading = one_line(", ".join(names), HEADING_CHARS)
        return [Passage("note", text, heading) for text in pieces(memory.text)]
    return list(dict.fromkeys(_of_turn(memory, previous if isinstance(previous, Turn) else None)))


def _of_turn(turn: Turn, previous: Turn | None) -> Iterator[Passage]:
    heading = asked = one_line(turn.prompt, HEADING_CHARS)
    if previous and turn.answer:
        choice = choices.chosen(turn.prompt, previous.answer)
        if choice or phrasing.is_assent(turn.prompt):
            heading = f"{one_line(previous.prompt, HEADING_CHARS)} … {asked}"
        if choice:
            yield Passage("choice", one_line(choice, 2 * PASSAGE_CHARS), heading)
    if not turn.answer or asked != one_line(turn.prompt, 2 * HEADING_CHARS):
        yield from (Passage("prompt", text) for text in pieces(turn.prompt))
    yield from (Passage("answer", text, heading) for text in pieces(turn.answer))
    for finding in turn.findings:
        yield from (Passage("finding", text, heading) for text in pieces(finding))
    yield from (Passage("outcome", describe(outcome), heading) for outcome in turn.outcomes)


def pieces(text: str, size: int = PASSAGE_CHARS) -> list[str]:
    """Runs of whole sentences of about `size` characters."""
    found = [""]
    for sentence in _sentences(text, size):
        last = found[-1]
        paragraph_ended = last.endswith("\n\n") and len(last) > size // 2
        if paragraph_ended or (len(last) + len(sentence) > size * 1.2 and len(last) > size // 3):
            found.append("")
        found[-1] += sentence
    if len(found) > 1 and len(found[-1]) < size // 4:
        found[-2:] = ["".join(found[-2:])]
    return [piece.strip() for piece in found if piece.strip()]


def _sentences(text: str, size: int) -> Iterator[str]:
    for sentence in _SENTENCE.findall(text):
        at = 0
        while len(sentence) - at > size * 1.5:
            end = sentence.rfind(" ", at + size // 2, at + size) + 1 or at + size
            yield sentence[at:end]
            at = end
        yield sentence[at:]


def terms(memory: Memory, passage: Passage, *, first: bool) -> set[str]:
    files = memory.files if first and isinstance(memory, Turn) else ()
    return words.terms(" ".join([passage.searched, *files[:50]]))


def traits(memory: Memory, passage: Passage) -> int:
    found = host_trait(memory.host) | Trait.CHANGE * phrasing.tells_of_change(passage.searched)
    if isinstance(memory, Note):
        return found | KINDS.index(memory.note_kind) | Trait.PERSONAL * memory.personal
    ended = memory.answer or memory.interrupted or memory.outcomes or memory.findings
    chore = passage.source == "answer" and phrasing.is_chore(passage.heading)
    return (
        found
        | Trait.OPEN * (not ended)
        | Trait.CHORE * chore
        | Trait.OUTCOME * (passage.source == "outcome")
        | Trait.PROMPT * (passage.source == "prompt")
    )


def host_trait(host: str) -> int:
    return words.number(host) & Trait.HOST.value

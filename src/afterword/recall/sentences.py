"""A memory as the sentences that can be quoted, without Markdown's layout or an agent's filler."""

import re
from collections.abc import Iterator

from afterword.memory import Memory, Note, Plain, Turn, describe
from afterword.privacy.printable import one_line
from afterword.search.passages import PassageSource
from afterword.text import choices, english, markdown, splits, words

_NEW_LINE = re.compile(r"\n(?![a-z])")  # One that does not just wrap a sentence.
_BOLD = re.compile(r"(?<![\w`/*])\*\*(?=[^\s/*])([^\n]{1,300}?)(?<=\S)\*\*(?![\w/])")
_PICTURE = re.compile("[\u2500-\u257f\u2600-\u26ff\u2705\u2728\u2b50\U0001f300-\U0001faff]\ufe0f?")
_SHORTEST = 25  # A sentence below this, such as "No.", is read with the next.
_PIECE_CHARS = 200
_OUTCOME_CHARS = 500
_PARSED_CHARS = 20_000  # Parsing takes about a millisecond for each thousand.
_MOST_FILES = 5

_Said = tuple[PassageSource, str, bool]  # A sentence without its number.


class Sentence(Plain, frozen=True):
    number: int  # Its place in the memory.
    source: PassageSource
    text: str
    stands_alone: bool = False  # It tells an outcome, so a quotation may rest on it.


def of(memory: Memory, previous: Memory | None, *, as_statement: bool = False) -> list[Sentence]:
    """`previous` is the turn before, which may hold the option that this one picks.

    With `as_statement`, what the person said counts as an outcome.
    """
    if isinstance(memory, Note):
        cut = enumerate(splits.pieces(memory.text))
        return [Sentence(number, "note", text, stands_alone=True) for number, text in cut]
    told: list[_Said] = []
    if isinstance(previous, Turn) and (option := choices.chosen(memory.prompt, previous.answer)):
        told.append(("choice", one_line(option, _OUTCOME_CHARS), True))
    for source, said in _said_by_agents(memory):
        told += [(source, text, not text.endswith((":", "："))) for text in _substance(said)]
    for outcome in memory.outcomes:
        mended = bool(outcome.worked or outcome.steps)
        told.append(("outcome", one_line(describe(outcome), _OUTCOME_CHARS), mended))
    if not any(alone for _, _, alone in told):
        as_statement = as_statement or _is_acknowledged_statement(memory)
        if memory.files and memory.answer:
            told.append(("outcome", f"Changed {', '.join(memory.files[:_MOST_FILES])}.", True))
    asked: list[_Said] = [("prompt", text, as_statement) for text in _split(memory.prompt)]
    return [Sentence(number, *each) for number, each in enumerate([*asked, *told])]


def _said_by_agents(turn: Turn) -> Iterator[tuple[PassageSource, str]]:
    yield "answer", turn.answer
    for finding in turn.findings:
        yield "finding", finding


def _is_acknowledged_statement(turn: Turn) -> bool:
    """As in "Staging needs the VPN", answered with "Noted."."""
    prompt = turn.prompt
    if not english.acknowledges(turn.answer):
        return False
    if english.is_question(prompt) or english.shows_error(prompt):
        return False
    return english.states_rule(prompt) or not english.is_chore(prompt)


def _substance(answer: str) -> Iterator[str]:
    for said in _split(answer):
        text = "".join(map(english.without_filler, splits.sentences(said))).strip()
        if words.terms(text) or (text and text == answer.strip()):  # "No." can be all there is.
            yield text


def _split(text: str) -> Iterator[str]:
    label = ""
    for token in markdown.tokens(text[:_PARSED_CHARS]):
        if token.type in markdown.CODE_BLOCKS:
            yield from _pieces(token.content)
        elif token.type == "list_item_open" and token.info:
            label = f"{token.info}. "  # People speak of "step 3".
        elif token.type == "inline":
            for line in _NEW_LINE.split(token.content):
                plain = " ".join(_PICTURE.sub("", _BOLD.sub(r"\1", line)).split())
                for sentence in _sentences(plain):
                    yield label + sentence
                    label = ""
    yield from _pieces(text[_PARSED_CHARS:])


def _pieces(text: str) -> list[str]:
    return [" ".join(piece.split()) for piece in splits.pieces(text, _PIECE_CHARS)]


def _sentences(line: str) -> list[str]:
    found = [""]
    for sentence in splits.sentences(line):
        if len(found[-1]) >= _SHORTEST:
            found.append("")
        found[-1] += sentence
    return [sentence.strip() for sentence in found if any(map(str.isalnum, sentence))]

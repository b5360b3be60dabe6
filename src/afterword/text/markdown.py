"""The structure of Markdown, as markdown-it reads it."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

# What people and agents type is seldom meant as HTML, an underlined title or a link's definition.
_UNWANTED = ["lheading", "reference"]
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable([*_UNWANTED, "inline"])
_WHOLE = MarkdownIt("commonmark", {"html": False}).disable(_UNWANTED)
CODE_BLOCKS = "fence", "code_block"


class Block(NamedTuple):
    headings: tuple[str, ...]  # Those that it stands under.
    text: str


def tokens(text: str) -> list[Token]:
    """Of blocks only. The text of a paragraph stays as it was written."""
    return _BLOCKS.parse(text)


def blocks(text: str) -> list[Block]:
    """Each paragraph and each top-level item of a list, with the code that follows it."""
    lines, parsed = [line.rstrip() for line in text.split("\n")], tokens(text)
    headings: dict[int, str] = {}
    found: list[Block] = []
    under_heading = 0  # The place in `found` at which the latest heading's blocks start.
    for at, token in enumerate(parsed):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or token.type.endswith("list_open") or (token.level and not is_item):
            continue
        written = "\n".join(lines[token.map[0] : token.map[1]]).rstrip()
        if token.type == "heading_open":
            depth = len(token.markup)
            headings = {n: title for n, title in headings.items() if n < depth}
            headings[depth], under_heading = parsed[at + 1].content, len(found)
        elif token.type in CODE_BLOCKS and len(found) > under_heading:
            gap = "\n" if lines[token.map[0] - 1] else "\n\n"
            found[-1] = found[-1]._replace(text=f"{found[-1].text}{gap}{written}")
        else:
            marker = token.info + token.markup if is_item else ""
            if said := written.lstrip().removeprefix(marker).lstrip():
                found.append(Block(tuple(headings.values()), said))
    return found


def paragraphs(text: str) -> Iterator[str]:
    """Each title, paragraph, item, row of a table and block of code, on one line."""
    for token in tokens(text):
        pieces = token.content.splitlines() if token.content.startswith("|") else [token.content]
        yield from (" ".join(piece.split()) for piece in pieces if piece.strip())


def code(text: str) -> Iterator[str]:
    """Each span of code, and each line of a block of it."""
    for token in _WHOLE.parse(text):
        if token.type in CODE_BLOCKS:
            yield from token.content.splitlines()
        yield from (child.content for child in token.children or () if child.type == "code_inline")


def leaves_a_fence_open(text: str) -> bool:
    """Whether a title after the text would be swallowed as code."""
    return tokens(f"{text}\n\n# Title")[-1].type != "heading_close"

"""Markdown notes: their front matter, their statements and their links."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from afterword.privacy.printable import printable
from afterword.privacy.private import strip_private
from afterword.sources.source import Source

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"\s*(?:([\w-]+):(?:\s|$)|(-) )(.*)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_BULLET = re.compile(r"(?:[-*+]|\d+\.)[ \t]+")
_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")


class Page(NamedTuple):
    fields: dict[str, str]
    body: str


class Statement(NamedTuple):
    headings: tuple[str, ...]
    text: str
    bullet: bool


def is_markdown(source: Source) -> bool:
    """Any text is valid Markdown, so here the name has to tell."""
    return source.path.suffix.lower() in (".md", ".markdown") and source.path.is_file()


def read(source: Source) -> Page:
    # Private spans go now, while each is still in one piece.
    text = strip_private(printable(source.text()))
    front = _FRONT_MATTER.match(text)
    if not front or not (fields := _fields(front[1])):
        return Page({}, text.strip())
    return Page(fields, text[front.end() :].strip())


def _fields(front_matter: str) -> dict[str, str]:
    """Flattened, and read by the line: what agents write here is often not valid YAML."""
    fields: dict[str, str] = {}
    last = ""
    for line in front_matter.splitlines():
        field = _FIELD.match(line)
        if field and field[1]:
            last = field[1]
            fields[last] = fields.get(last) or _unquoted(field[3].strip())
        elif last and (more := _unquoted((field[3] if field else line).strip())):
            fields[last] = (", " if field else " ").join(filter(None, [fields[last], more]))
    return fields


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return "" if value in ("|", "|-", ">", ">-", "null", "~", "[]") else value


def statements(body: str) -> Iterator[Statement]:
    """Each paragraph and each top-level bullet, with what is indented or fenced below it."""
    headings: dict[int, str] = {}
    lines: list[str] = []
    fenced = False
    for line in [*body.splitlines(), None]:
        heading = None if fenced or line is None else _HEADING.match(line)
        starts = line and not fenced and not line.startswith((" ", "\t", "```"))
        ends = starts and line and (heading or _BULLET.match(line) or (lines and not lines[-1]))
        if ends or line is None:
            if text := "\n".join(lines).strip():
                bullet = _BULLET.match(text)
                text = text[bullet.end() :] if bullet else text
                yield Statement(tuple(headings.values()), text, bool(bullet))
            lines = []
        if heading:
            level = len(heading[1])
            headings = {n: title for n, title in headings.items() if n < level}
            headings[level] = heading[2].strip()
        elif line is not None:
            fenced ^= line.lstrip().startswith("```")
            lines.append(line.rstrip())


def links(text: str) -> list[str]:
    """The targets of [[wiki links]]."""
    return list(dict.fromkeys(filter(None, map(str.strip, _LINK.findall(text)))))

"""Markdown notes: their front matter and their wiki links, neither of which is Markdown."""

import re
from typing import NamedTuple

from afterword.privacy.printable import printable
from afterword.privacy.private import strip_private
from afterword.transfer.sources.source import Source

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"\s*(?:([\w-]+):(?:\s|$)|(-) )(.*)")
_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")


class Document(NamedTuple):
    fields: dict[str, str]
    body: str


def is_markdown(source: Source) -> bool:
    """Any text is valid Markdown, so here the name has to tell."""
    return source.path.suffix.lower() in (".md", ".markdown") and source.path.is_file()


def read(source: Source) -> Document:
    # Private spans go now, while each is still in one piece.
    text = strip_private(printable(source.text()))
    front = _FRONT_MATTER.match(text)
    if not front or not (fields := _fields(front[1])):
        return Document({}, text.strip())
    return Document(fields, text[front.end() :].strip())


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


def links(text: str) -> list[str]:
    """The targets of [[wiki links]]."""
    return list(dict.fromkeys(filter(None, map(str.strip, _LINK.findall(text)))))

"""Where a symbol is defined, going by the shapes that most languages share."""

import re
from collections.abc import Iterable

from afterword.memory import make_id
from afterword.repo import contents, git_history
from afterword.repo.git import git

_KEYWORDS = (
    "def|class|function|func|fn|fun|struct|enum|trait|interface|type|module|record|object|"
    "const|let|var|val|static|define|defp|defmodule|TABLE|table|message"
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".json", ".lock", ".csv", ".html", ".log")
_MOST_FILES = 40
# What stands before and after the name on a line that defines it.
_DECLARES = re.compile(rf"(?:^|[\s#])(?:{_KEYWORDS})\*?\s+(?:\([^)]*\)\s*|mut\s+|self\.)?$")
_TYPED = re.compile(r"\s*(?!(?:return|await|new|if|else|throw|yield)\b)(?:[\w<>\[\],*&:?]+\s+)*\*?")
_OPENS_BODY = re.compile(r"\(.*\)[^;=()]*\{\s*$")
_ASSIGNED = re.compile(r"\s*(?::[^=]+)?=[^=]")
_COMMENT = re.compile(r"\s*(?:# |//|/?\*|--|import\b|from\b)")


def of(root: str, path: str, symbols: Iterable[str]) -> dict[str, str]:
    """Those of the symbols that a file defines, each with a hash of its definition."""
    if path.endswith(_PROSE) or not (wanted := tuple(symbols)):
        return {}
    return contents.derived(root, path, _defined, wanted, missing={}, unread={})


def digest(defined: dict[str, str]) -> str:
    return make_id(*sorted(defined.values()))


def homes(root: str, folder: str, symbols: list[str], seconds: float) -> dict[str, list[str]]:
    """Files with their symbols. A symbol that several files define is about none of them."""
    patterns = [part for symbol in symbols for part in ("-e", symbol)]
    options = "-z", "-I", "-w", "-F", "--no-color", "--no-textconv", "--no-recurse-submodules"
    listing = git(root, "grep", "-l", *options, *patterns, "--", folder or ".", seconds=seconds)
    found: dict[str, list[str]] = {}
    for path in git_history.names(listing)[:_MOST_FILES]:
        for symbol in of(root, path, symbols):
            found.setdefault(symbol, []).append(path)
    by_file: dict[str, list[str]] = {}
    for symbol, (path, *others) in found.items():
        if not others:
            by_file.setdefault(path, []).append(symbol)
    return by_file


def _defined(content: bytes, symbols: tuple[str, ...]) -> dict[str, str]:
    text = content.decode("utf-8-sig", "replace")
    if not (present := [symbol for symbol in symbols if symbol in text]):
        return {}
    lines = text.split("\n")
    found = {}
    for symbol in present:
        starts = [n for n, line in enumerate(lines) if symbol in line and _defines(line, symbol)]
        if starts:
            found[symbol] = make_id(*(_body(lines, start) for start in starts))
    return found


def _defines(line: str, symbol: str) -> bool:
    name = re.search(rf"\b{re.escape(symbol)}\b", line[:300])
    if not name or _COMMENT.match(line):
        return False
    before, after = line[: name.start()], line[name.end() : 300]
    return bool(
        _DECLARES.search(before)
        or (not before and _ASSIGNED.match(after))
        or (_OPENS_BODY.match(after) and _TYPED.fullmatch(before))
    )


def _body(lines: list[str], start: int) -> str:
    """A line with all that is indented below it, without its layout."""
    depth, end = _depth(lines[start]), start + 1
    while end < len(lines) and (
        _depth(lines[end]) > depth or lines[end].lstrip()[:1] in ("", ")", "{")
    ):
        end += 1
    return "".join("".join(lines[start:end]).split())


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())

"""TOML, edited one statement at a time.

tomlkit is given only the statement that changes. Given the whole file, it would delete the
comments that follow a table along with the table.
"""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from afterword.hosts.config import Table

_Keys = tuple[str, ...]
_KEY = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^="'])*""")


class Toml:
    def load(self, text: str) -> Table:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            last_line = f"at line {len(text.splitlines())}"
            raise ValueError(str(error).replace("at end of document", last_line)) from error

    def patch(self, text: str, wanted: Table) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        unfinished = newline if text and not text.endswith("\n") else ""
        text += unfinished
        for keys, value in _differences(self.load(text), wanted):
            text = "".join(_with_change(list(_statements(text)), keys, value, newline))
        return text.removesuffix(unfinished)


TOML = Toml()


class _Statement(NamedTuple):
    """A table header, a key with its value, or a line that has neither."""

    text: str
    table: _Keys = ()  # The header that it stands under, or is.
    keys: _Keys = ()  # From the top of the file.

    def is_under(self, keys: _Keys) -> bool:
        return bool(self.keys) and self.keys[: len(keys)] == keys

    def holds(self, keys: _Keys) -> bool:
        return self.keys != self.table and keys[: len(self.keys)] == self.keys


def _differences(old: Table, new: Table, above: _Keys = ()) -> Iterator[tuple[_Keys, Any]]:
    """The keys that change, with their new values. None, which TOML lacks, removes one."""
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _differences(old[key], new[key], (*above, key))
        elif old.get(key) != new.get(key):
            yield (*above, key), new.get(key)


def _statements(text: str) -> Iterator[_Statement]:
    table: _Keys = ()
    lines = ""
    for line in re.findall(r".*\n", text):
        lines += line
        try:
            parsed = tomllib.loads(lines)
        except tomllib.TOMLDecodeError:
            continue  # The value goes on in the next line.
        if not parsed:
            yield _Statement(lines)
        elif lines.lstrip().startswith("["):
            table = _only_keys(parsed)
            yield _Statement(lines, table, table)
        else:
            key = _KEY.findall(lines)[0]
            yield _Statement(lines, table, table + _only_keys(tomllib.loads(f"{key}=0")))
        lines = ""


def _only_keys(parsed: Any) -> _Keys:
    if not isinstance(parsed, dict) or not parsed:
        return ()
    [(key, inner)] = parsed.items()
    return (key, *_only_keys(inner))


def _with_change(statements: list[_Statement], keys: _Keys, value: Any, newline: str) -> list[str]:
    import tomlkit  # Slow to import, and `status` only reads.

    texts = [statement.text for statement in statements]
    for index, statement in enumerate(statements):
        if statement.holds(keys) and (value is not None or statement.keys != keys):
            texts[index] = _edit_inline(statement.text, keys[len(statement.table) :], value)
            return texts
    if value is None:
        return _without(statements, keys)
    siblings = [
        index
        for index, statement in enumerate(statements)
        if statement.is_under(keys[:-1]) and len(statement.table) < len(keys)
    ]
    if siblings and not isinstance(value, dict):
        key = tomlkit.key(keys[len(statements[siblings[-1]].table) :]).as_string()
        texts.insert(siblings[-1] + 1, f"{key} = {_inline(value).as_string()}{newline}")
        return texts
    for key in reversed(keys):
        value = {key: value}
    gap = "\n" if texts else ""
    return [*texts, (gap + tomlkit.dumps(value)).replace("\n", newline)]


def _without(statements: list[_Statement], keys: _Keys) -> list[str]:
    texts: list[str] = []
    for statement in statements:
        if not statement.is_under(keys):
            texts.append(statement.text)
        elif statement.keys == statement.table and texts and texts[-1].isspace():
            texts.pop()  # The blank line above a header goes with it.
    return texts


def _edit_inline(statement: str, keys: _Keys, value: Any) -> str:
    import tomlkit

    parent: Any = (document := tomlkit.parse(statement))
    for key in keys[:-1]:
        parent = parent[key]
    if value is None:
        del parent[keys[-1]]
    else:
        parent[keys[-1]] = _inline(value)
    return document.as_string()


def _inline(value: Any) -> Any:
    import tomlkit

    # Inside an array, tomlkit writes tables inline at every depth.
    array = tomlkit.array()
    array.append(value)
    return array.item(0)

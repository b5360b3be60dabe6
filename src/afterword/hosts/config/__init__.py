"""Edits to other programs' configuration files.

A host says what a file should hold by changing plain dicts and lists. A syntax then carries the
difference into the text, and leaves every other byte as it was.
"""

from codecs import BOM_UTF8
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from afterword.errors import AfterwordError
from afterword.hosts import FileChange
from afterword.hosts.config import originals
from afterword.system.paths import Paths

Table = dict[str, Any]
Edit = Callable[[Table], None]  # Raises ValueError if the table has a shape that it cannot work on.


class Syntax(Protocol):
    def load(self, text: str) -> Table:
        """Raises a ValueError that names the line."""

    def patch(self, text: str, wanted: Table) -> str: ...


class ConfigFile(NamedTuple):
    path: Path
    syntax: Syntax

    def read(self) -> Table:
        return self._load(originals.content_of(self.path))

    def edit(self, add: Edit) -> FileChange:
        return FileChange(self.path, self._rewrite(originals.content_of(self.path), add))

    def revert(self, remove: Edit, paths: Paths) -> FileChange:
        content = originals.content_of(self.path)
        kept = originals.find(paths, self.path)
        if kept and kept.is_untouched(content):
            # Even the original can hold entries of ours, from an install in another home.
            content = kept.content
        content = self._rewrite(content, self.pruning(remove, paths))
        if kept and kept.content is None and (content or b"").strip() in (b"", b"{}"):
            content = None
        return FileChange(self.path, content, undoes=True)

    def pruning(self, remove: Edit, paths: Paths) -> Edit:
        """Takes our entries out, with the tables and lists that exist only to hold them."""
        kept = originals.find(paths, self.path)
        original = self._load(kept.content) if kept else {}

        def remove_and_prune(table: Table) -> None:
            before = deepcopy(table)
            remove(table)
            _prune(table, before, original)

        return remove_and_prune

    def _load(self, content: bytes | None) -> Table:
        try:
            return self.syntax.load((content or b"").decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._refusal(f"line {line} is not UTF-8") from error
        except ValueError as error:
            raise self._refusal(error) from error

    def _rewrite(self, content: bytes | None, edit: Edit) -> bytes | None:
        before = self._load(content)
        wanted = deepcopy(before)
        try:
            edit(wanted)
            if wanted == before:
                return content
            content = content or b""
            text = self.syntax.patch(content.decode("utf-8-sig"), wanted)
            if self.syntax.load(text) != wanted:
                raise ValueError("an edit would change other settings")
        except ValueError as error:
            raise self._refusal(error) from error
        return text.encode("utf-8-sig" if content.startswith(BOM_UTF8) else "utf-8")

    def _refusal(self, reason: object) -> AfterwordError:
        return AfterwordError(f"Cannot use {self.path}: {reason}; correct the file and try again.")


def table_at(parent: Table, key: str) -> Table:
    """The table under `key`, made if it is missing."""
    table = parent.setdefault(key, {})
    if not isinstance(table, dict):
        raise ValueError(f'"{key}" does not hold named entries')
    return table


def list_at(parent: Table, key: str) -> list[Any]:
    """The list under `key`, made if it is missing."""
    items = parent.setdefault(key, [])
    if not isinstance(items, list):
        raise ValueError(f'"{key}" is not a list')
    return items


def lookup(value: Any, *keys: str) -> Any:
    """What is under `keys`; None if it is missing or the way there has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _prune(table: Table, before: Table, original: Any) -> None:
    for key, value in list(table.items()):
        if isinstance(value, dict):
            _prune(value, before[key], lookup(original, key))
        if value in ({}, []) and before[key] and lookup(original, key) != value:
            del table[key]

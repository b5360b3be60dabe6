"""A repository's tracked files. Nothing else is ever opened."""

import json
import os
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from afterword.errors import AfterwordError
from afterword.repo.git import git

GIT_SECONDS = 30.0
_LARGEST_FILE = 256 * 2**10


class Folder(NamedTuple):
    root: Path
    path: str  # Below the root.
    files: frozenset[str]  # The names of those directly in it.
    top_files: frozenset[str]  # And of those in the root.
    hides: Callable[[str], bool]

    def inherits(self, name: str) -> bool:
        """Whether it or the root has the file. A workspace keeps its lock file there."""
        return name in self.files or name in self.top_files

    def text(self, name: str) -> str:
        """Empty for a file that is untracked, hidden by the settings, huge or a link."""
        file = self.root / self.path / name
        if name not in self.files or self.hides(str(file)):
            return ""
        try:
            if file.resolve() != file or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
                return ""
            return file.read_text("utf-8-sig", "replace")
        except (OSError, RuntimeError):  # The second is a loop of links.
            return ""

    def data(self, name: str) -> Any:
        """A JSON or TOML file. None if it does not parse."""
        try:
            return (json.loads if name.endswith(".json") else tomllib.loads)(self.text(name))
        except (ValueError, RecursionError):
            return None


def read(root: str, hides: Callable[[str], bool]) -> dict[str, Folder]:
    """Each folder that has files of its own, and the root in any case."""
    listing = git(root, "ls-files", "-z", seconds=GIT_SECONDS)
    if listing is None:
        raise AfterwordError("Git lists no files here; run this in a repository's working tree.")
    names: dict[str, set[str]] = defaultdict(set, {"": set()})
    for path in filter(None, listing.split("\0")):
        folder, _, name = path.rpartition("/")
        names[folder].add(name)
    top, top_files = Path(root), frozenset(names[""])
    return {
        path: Folder(top, path, frozenset(files), top_files, hides)
        for path, files in names.items()
        if not path or not hides(os.path.join(root, path))
    }


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The table at these keys, or an empty one: a manifest can hold anything."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return {str(key): value for key, value in data.items()} if isinstance(data, dict) else {}


def strings(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]

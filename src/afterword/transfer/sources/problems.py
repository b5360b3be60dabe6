"""What reading left out, and why."""

from collections import Counter
from pathlib import Path

from afterword.privacy.printable import printable
from afterword.protocol.imports import Problem

_MOST_PROBLEMS = 20  # For each file.


class Problems:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.skipped = Counter[str]()
        self.troubled = Counter[Path]()
        self._said: set[object] = set()

    def problem(self, path: Path, line: int | None, message: str) -> None:
        if (path, line, message) in self._said:  # A file may be read more than once.
            return
        self.troubled[path] += 1
        if self.troubled[path] <= _MOST_PROBLEMS:
            self._said.add((path, line, message))
            self._add(path, line, message)
        elif self.troubled[path] == _MOST_PROBLEMS + 1:
            self._add(path, line, "Further problems from here on are not listed.")

    def unknown(self, path: Path, line: int, kind: str) -> None:
        """Hosts add kinds of rows all the time, so each is named only where it first appears."""
        self.skipped["rows of an unknown type"] += 1
        if (kind := kind[:60]) not in self._said and len(self.problems) < 10 * _MOST_PROBLEMS:
            self._said.add(kind)
            self._add(path, line, f"Rows of the unknown type {kind!r} were skipped.")

    def _add(self, path: Path, line: int | None, message: str) -> None:
        self.problems.append(Problem(printable(str(path)), line, printable(message)))

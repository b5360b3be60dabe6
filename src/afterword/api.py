"""The public Python API. docs/tools.md describes it."""

import os

from afterword.protocol.client import Connection
from afterword.protocol.forget import Forget
from afterword.protocol.memories import Filter, Read, Search, Summary
from afterword.protocol.notes import Remember

__all__ = ["Client", "Summary"]


class Client:
    """The memories of the project that `folder` is in. Failures raise `AfterwordError`."""

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._cwd = os.path.abspath(folder)
        self._connection = Connection()

    def remember(self, text: str, *, personal: bool = False, replaces: str = "") -> Summary:
        """Save a note. A near-copy of an existing one returns that."""
        request = Remember(text, personal=personal or None, replaces=replaces, cwd=self._cwd)
        return self._connection.call(request).note

    def search(self, query: str, *, limit: int = 10, all_projects: bool = False) -> list[Summary]:
        """The best first, each with its matching text."""
        request = Search(query, Filter(all_projects=all_projects), limit, cwd=self._cwd)
        return self._connection.call(request)

    def read(self, id: str) -> Summary:
        """One memory with its whole text."""
        return self._connection.call(Read(id, cwd=self._cwd)).summary

    def forget(self, id: str) -> None:
        """Delete a memory for good, a note with all its versions."""
        self._connection.call(Forget(ids=(id,), confirm=True, cwd=self._cwd))

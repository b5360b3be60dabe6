"""What the hosts have kept by themselves: their transcripts and their built-in memories."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, cast

from afterword import hosts
from afterword.sources import Format


class History(Protocol):
    """`history/`: finds a host's files and reads them as the events that its hooks would give."""

    FORMATS: tuple[Format, ...]

    def own(self) -> Iterator[Path]:
        """The host's history on this machine."""

    def within(self, home: Path) -> Iterator[Path]:
        """The history in a folder that is laid out like the host's own, and nothing else there."""


@cache
def histories() -> tuple[History, ...]:
    packages = (host.name for host in pkgutil.iter_modules(hosts.__path__) if host.ispkg)
    names = (f"{hosts.__name__}.{package}.history" for package in packages)
    return tuple(cast(History, import_module(name)) for name in names if find_spec(name))

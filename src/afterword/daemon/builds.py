"""Telling which of two installed copies of Afterword is newer."""

import os
import re
from functools import lru_cache

Build = tuple[tuple[int, ...], int]


def of(package: str) -> Build:
    """Its version, then when it was installed: a git URL gives many builds of one version."""
    source = os.path.join(package, "__init__.py")
    try:
        installed = os.stat(source).st_mtime_ns
        return _version(source, installed), installed
    except OSError:
        return (), 0


@lru_cache(maxsize=8)
def _version(source: str, _installed: int) -> tuple[int, ...]:
    with open(source, encoding="utf-8") as file:
        found = re.search(r'__version__ = "(\d+(?:\.\d+)*)', file.read())
    return tuple(map(int, found[1].split("."))) if found else ()

"""Our entry in a host's table of MCP servers."""

from pathlib import PurePath
from typing import Any

from afterword.hosts.config import Table, lookup, table_at
from afterword.system.paths import Paths

NAME = "afterword"


def program(servers: Any, paths: Paths) -> str:
    """The launcher that our entry starts, of this home or an earlier one; empty without one."""
    command = lookup(servers, NAME, "command")
    first = str(command[0] if isinstance(command, list) and command else command)
    return first if PurePath(first).name == paths.launcher.name else ""


def add(servers: Table, paths: Paths, entry: Table) -> None:
    """Whatever else the person has put into our entry stays."""
    if NAME in servers and not program(servers, paths):
        raise ValueError(f'it has another MCP server named "{NAME}"')
    table_at(servers, NAME).update(entry)


def remove(servers: Any, paths: Paths) -> None:
    if program(servers, paths):
        del servers[NAME]

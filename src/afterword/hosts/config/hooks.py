"""Our entries in the shape that several hosts share: hooks → event → groups → handlers."""

import shlex
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from afterword.hosts.config import Table, lookup, table_at
from afterword.paths import Paths


class Hook(NamedTuple):
    event: str
    verb: str
    timeout: int
    matcher: str = ""


class Placed(NamedTuple):
    """One of our handlers, where it stands in a file."""

    event: str
    position: tuple[int, int]  # Of the group in the event, and of the handler in the group.
    group: Table
    handler: Table


def command(paths: Paths, host: str, verb: str) -> str:
    # A shell that cannot run the launcher may exit with 2, which hosts take as "block the prompt".
    return f"{shlex.quote(str(paths.launcher))} hook {host} {verb} || true"


def program(handler: Any) -> str:
    try:
        return shlex.split(str(lookup(handler, "command")))[0]
    except (ValueError, IndexError):
        return ""


def ours(config: Table, paths: Paths) -> Iterator[Placed]:
    """Recognised by the launcher's file name, so those from an earlier home count."""
    events = config.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group_index, group in _numbered(groups):
            for index, handler in _numbered(lookup(group, "hooks")):
                if PurePath(program(handler)).name == paths.launcher.name:
                    yield Placed(event, (group_index, index), group, handler)


def add(config: Table, paths: Paths, host: str, hooks: tuple[Hook, ...]) -> None:
    """Append, or update in place: a host may know the hooks that it trusts by their position."""
    spare = list(ours(config, paths))
    for hook in hooks:
        line = command(paths, host, hook.verb)
        handler = {"type": "command", "command": line, "timeout": hook.timeout}
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        if placed := next((each for each in spare if each.event == hook.event), None):
            spare.remove(placed)
            placed.handler.update(handler)
            if len(placed.group["hooks"]) == 1:
                placed.group.update(matcher)
            continue
        groups = table_at(config, "hooks").setdefault(hook.event, [])
        if not isinstance(groups, list):
            raise ValueError(f'"{hook.event}" is not a list')
        groups.append({**matcher, "hooks": [handler]})
    _drop(config, spare)


def remove(config: Table, paths: Paths) -> None:
    _drop(config, list(ours(config, paths)))


def _drop(config: Table, handlers: list[Placed]) -> None:
    for event, (group_index, index), group, _ in reversed(handlers):
        del group["hooks"][index]
        if not group["hooks"]:
            del config["hooks"][event][group_index]


def _numbered(items: Any) -> Iterator[tuple[int, Any]]:
    return enumerate(items if isinstance(items, list) else ())

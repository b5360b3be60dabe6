"""Claude Code's tool calls as events. Its hooks and its transcripts describe them alike."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from afterword.hosts import plans
from afterword.memory import Event

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
TASK_TOOLS = ("TaskCreate", "TaskUpdate")

_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b\n?")


class _Task(msgspec.Struct):
    subject: str
    status: str


def events(
    name: str, arguments: dict[str, Any], event: Event, *, error: str | None = None
) -> Iterator[Event]:
    """`error` is the result of a call that failed."""
    if name == "Bash":
        command = replace(event, kind="command", text=str(arguments.get("command", "")))
        if error is None:
            yield replace(command, exit_code=0)
        elif code := _EXIT_CODE.match(error):  # Without one, it never ran.
            yield replace(command, exit_code=int(code[1]), output=error[code.end() :])
    elif error is not None:
        return
    elif name == "TodoWrite":
        yield replace(event, kind="plan", text=plans.from_todos(arguments))
    elif name in EDITORS and (file := arguments.get("file_path") or arguments.get("notebook_path")):
        yield replace(event, kind="edit", files=(os.path.join(event.cwd, str(file)),))


def task_list(event: Event) -> str:
    """The task tools change one task at a time, so the whole list is read where it is kept."""
    home = Path(event.transcript).parent.parent.parent
    tasks = {}
    for file in (home / "tasks" / event.session).glob("[0-9]*.json"):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            tasks[int(file.stem)] = msgspec.json.decode(file.read_bytes(), type=_Task)
    return plans.checklist((tasks[id].subject, tasks[id].status) for id in sorted(tasks))

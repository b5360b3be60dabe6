"""An agent's task list, in the one form that plan events have."""

from collections.abc import Iterable
from typing import Any

import msgspec


class _Todo(msgspec.Struct):
    content: str = ""
    status: str = ""


def checklist(steps: Iterable[tuple[str, str]]) -> str:
    """From each step's text and status."""
    return "\n".join(
        f"- [{'x' if status == 'completed' else ' '}] {' '.join(text.split())}"
        for text, status in steps
        if status != "cancelled"
    )


def from_todos(arguments: dict[str, Any]) -> str:
    todos = msgspec.convert(arguments.get("todos", []), list[_Todo])
    return checklist((todo.content, todo.status) for todo in todos)

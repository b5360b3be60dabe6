"""Printing for a person or a script."""

import argparse
from collections.abc import Sequence
from datetime import datetime

import msgspec

from afterword.memory import SHORT_ID
from afterword.notes import descriptions
from afterword.privacy.printable import one_line, printable
from afterword.protocol.memories import Summary


def say(*lines: str) -> None:
    """Print text that may have come from anywhere."""
    print(printable("\n".join(lines)))


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value).decode()))


def report(args: argparse.Namespace, value: object, *lines: str) -> None:
    """`value` with --json, else the lines."""
    if args.json:
        print_json(value)
    else:
        say(*lines)


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def memories(number: int) -> str:
    return count(number, "memory", "memories")


def heading(memory: Summary, *, project: bool = False) -> str:
    labels = [memory.id[:SHORT_ID], when(memory.time), memory.note_kind or memory.kind, memory.host]
    if project or memory.scope == "personal":
        labels.append(memory.project_name)
    if memory.author:
        labels.append(f"by {memory.author}")
    labels += descriptions.labels(memory)
    return "  ".join(filter(None, labels))


def glimpse(memory: Summary, chars: int) -> str:
    """On one line, where a prompt would otherwise run into its answer."""
    return one_line(memory.text.replace("\n\n", " | " if memory.kind == "turn" else " "), chars)


def print_memories(found: Sequence[Summary], args: argparse.Namespace, chars: int) -> None:
    if args.json:
        print_json(found)
    elif not found:
        print("No memories found.")
    else:
        for memory in found:
            say(heading(memory, project=args.all_projects), f"  {glimpse(memory, chars)}")

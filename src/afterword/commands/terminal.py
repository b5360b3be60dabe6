"""What commands share in talking to a person or a script."""

import argparse
import os
import sys
from collections.abc import Sequence
from datetime import datetime

import msgspec

from afterword.errors import AfterwordError
from afterword.memory import SHORT_ID
from afterword.privacy.printable import one_line, printable
from afterword.protocol.memories import Filter, Summary


def here() -> str:
    try:
        return os.getcwd().encode(errors="replace").decode()
    except FileNotFoundError:
        raise AfterwordError("The working directory is gone; change to one that exists.") from None


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_filter(parser: argparse.ArgumentParser, *, limit: int) -> None:
    parser.add_argument("--limit", type=int, default=limit, metavar="N", help=f"default {limit}")
    parser.add_argument("--all-projects", action="store_true", help="not only this project")
    when = 'a date such as 2026-03-02, 7d or "last week"'
    parser.add_argument("--since", default="", metavar="DATE", help=when)
    parser.add_argument("--kind", default="", help="turn, note, or a kind of note")
    add_json(parser)


def filter_of(args: argparse.Namespace) -> Filter:
    return Filter(all_projects=args.all_projects, since=args.since, kind=args.kind)


def say(*lines: str) -> None:
    """Print text that may have come from anywhere."""
    print(printable("\n".join(lines)))


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value).decode()))


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def heading(memory: Summary, *, project: bool = False) -> str:
    labels = [memory.id[:SHORT_ID], when(memory.time), memory.note_kind or memory.kind, memory.host]
    labels.append(memory.project_name * (project or memory.scope == "personal"))
    labels += [f"by {memory.author}" * bool(memory.author), "pinned" * memory.pinned]
    labels += ["muted" * memory.muted, *memory.remarks]
    if memory.replaced_by:
        labels.append(f"replaced by {memory.replaced_by[:SHORT_ID]}")
    return "  ".join(filter(None, labels))


def glimpse(memory: Summary, chars: int) -> str:
    """On one line, where a prompt would otherwise run into its answer."""
    return one_line(memory.text.replace("\n\n", " | " if memory.kind == "turn" else " "), chars)


def print_memories(memories: Sequence[Summary], args: argparse.Namespace, chars: int) -> None:
    if args.json:
        print_json(memories)
    elif not memories:
        print("No memories found.")
    else:
        for memory in memories:
            say(heading(memory, project=args.all_projects), f"  {glimpse(memory, chars)}")


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise AfterwordError("Nothing was changed; without a terminal, confirm with --yes.")
    if not agrees(question):
        raise AfterwordError("Nothing was changed.")


def agrees(question: str) -> bool:
    sys.stdout.flush()  # What the question is about, if that goes to a pipe.
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")

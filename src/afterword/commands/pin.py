import argparse
from typing import Literal

from afterword.commands.terminal import options
from afterword.memory import SHORT_ID
from afterword.protocol.client import Connection
from afterword.protocol.notes import SetMark
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_id(parser)
    parser.add_argument("--off", action="store_true", help="unpin it")


def run(args: argparse.Namespace) -> None:
    set_mark(args, "pinned")


def set_mark(args: argparse.Namespace, mark: Literal["pinned", "muted"]) -> None:
    memory = Connection().call(SetMark(args.id, mark, not args.off, cwd=console.here()))
    done = f"un{mark}" if args.off else mark
    print(f"{done} {memory.id[:SHORT_ID]}.".capitalize())

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import SHORT_ID
from afterword.protocol.notes import SetMark


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or the start of one")
    parser.add_argument("--off", action="store_true", help="unmute it")


def run(args: argparse.Namespace) -> None:
    memory = Connection().call(SetMark(args.id, "muted", not args.off, cwd=terminal.here()))
    print(f"{'Unmuted' if args.off else 'Muted'} {memory.id[:SHORT_ID]}.")

import argparse
from typing import get_args

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import SHORT_ID, NoteKind
from afterword.protocol.notes import Remember


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="what to remember")
    parser.add_argument("--personal", action="store_true", help="for all your projects")
    parser.add_argument("--kind", choices=get_args(NoteKind), default="decision")
    parser.add_argument("--replaces", default="", metavar="ID", help="the note that this outdates")
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    request = Remember(
        " ".join(args.text), args.kind, args.personal, args.replaces, cwd=terminal.here()
    )
    saved = Connection().call(request)
    if args.json:
        terminal.print_json(saved.note)
    else:
        print(f"Saved {saved.note.id[:SHORT_ID]}.")

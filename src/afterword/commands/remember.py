import argparse
import sys
from typing import get_args

import msgspec

from afterword import limits
from afterword.commands.terminal import options, output
from afterword.memory import SHORT_ID, NoteKind
from afterword.privacy.printable import one_line
from afterword.protocol.client import Connection
from afterword.protocol.notes import Remember
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="what to remember; - reads stdin")
    parser.add_argument("--personal", action="store_true", help="for all your projects")
    default = "a convention or a preference is a rule; default: decision, if personal preference"
    parser.add_argument("--kind", choices=get_args(NoteKind), help=default)
    parser.add_argument("--replaces", default="", metavar="ID", help="the note that this outdates")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    text = " ".join(args.text)
    if text == "-":
        text = sys.stdin.read(limits.TEXT_CHARS).removeprefix("\ufeff").replace("\r\n", "\n")
    request = Remember(text, args.kind, args.personal or None, args.replaces, cwd=console.here())
    saved = Connection().call(request)
    if args.json:
        more = {"new": saved.new, "similar": saved.similar}
        output.print_json(msgspec.structs.asdict(saved.note) | more)
        return
    id = saved.note.id[:SHORT_ID]
    replaces = f", which replaces {saved.replaced[:SHORT_ID]}" if saved.replaced else ""
    output.say(f"{'Saved' if saved.new else 'Already saved as'} {id}{replaces}.")
    for other in saved.similar:
        output.say(f"Similar: {other.id[:SHORT_ID]}  {one_line(other.text, 160)}")
    if saved.similar:
        output.say(f"If that is out of date, run `afterword tidy keep {id} ID`.")

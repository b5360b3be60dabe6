import argparse
import shlex
from collections.abc import Iterator

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import SHORT_ID, Entity
from afterword.privacy.printable import one_line
from afterword.protocol.graph import MergeEntities
from afterword.protocol.memories import Summary
from afterword.protocol.notes import Link
from afterword.protocol.tidy import Dismiss, Findings, Resolve, Tidy

_NOTE_CHARS = 140


def configure(parser: argparse.ArgumentParser) -> None:
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--keep", nargs=2, metavar=("ID", "OTHER"), help="let ID replace OTHER")
    step.add_argument("--merge", nargs=2, metavar=("NAME", "INTO"), help="make two entities one")
    step.add_argument("--link", nargs="+", metavar=("ID", "NAME"), help="say what a note is about")
    step.add_argument("--dismiss", metavar="KEY", help="stop listing a finding")
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="of each sort; default 20"
    )
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    call, cwd = Connection().call, terminal.here()
    result: object
    if args.keep:
        result = kept = call(Resolve(args.keep[0], args.keep[1], cwd=cwd))
        lines = [f"Kept {kept.id[:SHORT_ID]}. The other note is its history now."]
    elif args.merge:
        result = node = call(MergeEntities(args.merge[0], args.merge[1], cwd=cwd))
        lines = [f"{node.name} is also known as {', '.join(node.aliases)}."]
    elif args.link:
        result = note = call(Link(args.link[0], tuple(map(Entity, args.link[1:])), cwd=cwd))
        lines = [f"Linked {note.id[:SHORT_ID]}."]
    elif args.dismiss is not None:
        call(Dismiss(args.dismiss, cwd=cwd))
        result, lines = {}, ["Dismissed."]
    else:
        result = findings = call(Tidy(args.limit, cwd=cwd))
        lines = list(_report(findings))
    if args.json:
        terminal.print_json(result)
    else:
        terminal.say(*lines)


def _report(found: Findings) -> Iterator[str]:
    if not any([found.duplicates, found.conflicts, found.entities, found.unlinked, found.repeated]):
        yield "Nothing to tidy."
        return
    for rule in found.repeated:
        yield f"You have said this in {rule.sessions} sessions, so it may belong in AGENTS.md:"
        yield f"  {rule.id[:SHORT_ID]}  {one_line(rule.text, _NOTE_CHARS)}"
        yield f"  afterword promote {rule.id[:SHORT_ID]}   (or tidy --dismiss {rule.key})\n"
    for title, pairs in (("Duplicates", found.duplicates), ("Likely conflict", found.conflicts)):
        for pair in pairs:
            keep = f"--keep {pair.newer.id[:SHORT_ID]} {pair.older.id[:SHORT_ID]}"
            yield from (f"{title}:", _note(pair.older), _note(pair.newer), _choice(keep, pair.key))
    for each in found.entities:
        yield f"Entities that look like one: {each.name} and {each.into}"
        yield _choice(shlex.join(["--merge", each.name, each.into]), each.key)
    for unlinked in found.unlinked:
        link = ["--link", unlinked.note.id[:SHORT_ID], *(unlinked.mentions or ["NAME"])]
        yield from ("Unlinked note:", _note(unlinked.note), _choice(shlex.join(link), unlinked.key))
    if found.more:
        yield f"{found.more:,} more; raise --limit to see them."
    yield "`afterword undo` takes a step back."


def _note(note: Summary) -> str:
    return f"  {note.id[:SHORT_ID]}  {terminal.when(note.time)}  {one_line(note.text, _NOTE_CHARS)}"


def _choice(step: str, key: str) -> str:
    return f"  afterword tidy {step}   (or --dismiss {key})\n"

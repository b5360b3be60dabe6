"""Bring in earlier sessions, an export, or another tool's memories."""

import argparse
import os
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from afterword.commands.terminal import options, output, questions
from afterword.commands.terminal.output import count
from afterword.errors import AfterwordError
from afterword.hosts.history import histories
from afterword.privacy.printable import printable
from afterword.protocol.client import Connection
from afterword.protocol.imports import ImportBatch
from afterword.system import console
from afterword.transfer.importers.formats import Formats
from afterword.transfer.importers.runner import Import
from afterword.transfer.importers.tally import Report, Share

_REDRAW_SECONDS = 0.1

_FORMATS = Formats(histories())


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Formats, recognised from the content: every host's transcripts and built-in memories, "
        "Afterword's export, Mem0, supermemory, claude-mem, the MCP reference memory server, "
        "and Markdown notes."
    )
    paths = "files or folders; default: every host's own history"
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=paths)
    parser.add_argument("--project", metavar="DIR", help="file everything under this project")
    parser.add_argument("--dry-run", action="store_true", help="only say what would be taken")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.project is not None and not os.path.isdir(args.project):
        raise AfterwordError(f"There is no folder {args.project}; give --project one that exists.")
    into = os.path.abspath(args.project) if args.project else ""
    within = {path: _FORMATS.within(path) for path in args.paths}
    files = [file for found in within.values() for file in found]
    batch = ImportBatch(cwd=console.here(), into=into, dry_run=args.dry_run)
    done = _import(list(dict.fromkeys(files)) if args.paths else _FORMATS.own_history(), batch)
    # A path that the person named has to give something. One file in a folder need not.
    failed = [path for path, found in within.items() if done.refused.keys() >= set(found)]
    report = done.tally.report()
    _print_problems(report, but=failed[-1:])
    if args.json:
        output.print_json(report)
    elif len(failed) < len(within) or not within:
        _print_counts(report)
    if failed:
        nothing = "It holds nothing in a known format; `afterword import --help` lists those."
        raise AfterwordError(f"{failed[-1]}: {done.refused.get(failed[-1], nothing)}")


def offer() -> None:
    """Ask a person who is installing whether to import the hosts' history, and which projects."""
    if not sys.stdin.isatty() or not (files := _FORMATS.own_history()):
        return
    later = "You can import it at any time with `afterword import`."
    if not questions.agrees(
        f"\nYour agents have history in {count(len(files), 'file')}. Import it?"
    ):
        print(later)
        return
    here = console.here()
    shares = _import(files, ImportBatch(cwd=here, dry_run=True)).tally.report().projects
    for number, share in enumerate(shares, 1):
        output.say(f"{number:>4}  {_describe(share)}")
    if (numbers := _ask_numbers(len(shares)) if shares else []) is None:
        print(later)
        return
    unwanted = (shares[number - 1] for number in numbers)
    leave_out = tuple(name for share in unwanted for name in (share.project, *share.aliases))
    report = _import(files, ImportBatch(cwd=here, leave_out=leave_out)).tally.report()
    _print_problems(report)
    _print_counts(report)


def _ask_numbers(most: int) -> list[int] | None:
    """None if the person wants no import after all."""
    while True:
        question = "Numbers of the projects to leave out (Enter for none, q to cancel): "
        print(question, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()) or line.strip().lower() == "q":
            return None
        words = re.findall(r"[^\s,]+", line)
        if all(word.isdecimal() and 1 <= int(word) <= most for word in words):
            return list(map(int, words))
        print(f"Give numbers from 1 to {most}, with spaces between them.", file=sys.stderr)


def _import(files: Sequence[Path], batch: ImportBatch) -> Import:
    running = Import(Connection().call, batch, _FORMATS)
    sizes = [os.path.getsize(file) if os.path.isfile(file) else 0 for file in files]
    total, before, drawn, shown = sum(sizes) or 1, 0, 0.0, sys.stderr.isatty()

    def draw(position: int) -> None:
        nonlocal drawn
        if shown and time.monotonic() > drawn + _REDRAW_SECONDS:
            drawn, taken = time.monotonic(), running.tally.taken
            line = (
                f"{(before + position) / total:4.0%}  file {running.tally.files:,} of "
                f"{len(files):,}: {count(taken['turn'], 'turn')}, {count(taken['note'], 'note')}"
            )
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    try:
        for file, size in zip(files, sizes, strict=True):
            running.take(file, draw)
            before += size
            draw(0)
        running.finish()
    except KeyboardInterrupt:
        print("\nInterrupted; run it again to go on from here.", file=sys.stderr)
        raise
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    return running


def _print_problems(report: Report, but: Sequence[Path] = ()) -> None:
    for problem in report.problems:
        if problem.line or Path(problem.file) not in but:
            line = f", line {problem.line}" if problem.line else ""
            print(printable(f"{problem.file}{line}: {problem.message}"), file=sys.stderr)


def _print_counts(report: Report) -> None:
    files = count(report.files, "file")
    took = "Would import" if report.dry_run else "Imported"
    completed = "Would complete" if report.dry_run else "Completed"
    if not report.files:
        print("Found no history to import.")
    elif report.turns or report.notes:
        print(
            f"{took} {count(report.turns, 'turn')} and {count(report.notes, 'note')} from {files}."
        )
    elif not report.completed_turns and not report.forgotten:
        print(f"Nothing was new in {files}.")
    for share in report.projects:
        output.say(f"  {_describe(share)}")
    if report.completed_turns:
        print(f"{completed} {count(report.completed_turns, 'turn')} that had parts missing.")
    if report.forgotten:
        memories = output.memories(report.forgotten)
        print(f"{'Would forget' if report.dry_run else 'Forgot'} {memories}, as the export had.")
    if report.skipped:
        print("Skipped:", *(f"{n:>7,}  {why}" for why, n in report.skipped.items()), sep="\n")
    if report.turns and not report.dry_run:
        print("Next, run `afterword reflect` in a project, to find the rules that you gave there.")


def _describe(share: Share) -> str:
    amounts = [count(n, what) for n, what in ((share.turns, "turn"), (share.notes, "note")) if n]
    identity = f" ({share.project})" if share.project not in (share.name, "path:") else ""
    return f"{share.name}{identity}: {', '.join(amounts)}"

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

from afterword.commands.terminal import options, output
from afterword.errors import AfterwordError
from afterword.privacy.printable import printable
from afterword.protocol.client import Connection
from afterword.protocol.health import GetStatus
from afterword.protocol.memories import Detail
from afterword.protocol.records import Portable, ReadMemories, ReadRecords
from afterword.transfer.export import json_lines, markdown
from afterword.transfer.importers import own_export
from afterword.transfer.sources.source import Source


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="FILE.jsonl to import again, or a folder for Markdown to read"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    connection, path = Connection(), Path(os.path.expanduser(args.path)).absolute()
    readable = _is_folder(args.path, path, connection.paths.home)
    if problem := connection.call(GetStatus(cwd="/")).problem:
        raise AfterwordError(problem)  # Before anything is written.
    try:
        if readable:
            counts = markdown.write(path, _memories(connection))
        else:
            counts = json_lines.write(path, _records(connection))
    except OSError as error:
        raise AfterwordError(f"Cannot write {path} ({error.strerror}); name another.") from error
    amount = " and ".join(output.count(counts[kind], kind) for kind in ("turn", "note"))
    written = {"path": printable(str(path)), "turns": counts["turn"], "notes": counts["note"]}
    output.report(args, written, f"Wrote {amount} of all projects to {path}, not encrypted.")


def _is_folder(given: str, path: Path, home: Path) -> bool:
    if not given:
        raise AfterwordError("The path is empty; name FILE.jsonl or a folder.")
    if given.endswith(os.sep) or path.is_dir():
        return True
    if given == "-" or (path.exists() and not path.is_file()):
        raise AfterwordError(f"{given} is no file or folder; name FILE.jsonl or a folder.")
    if path.suffix == ".md":
        raise AfterwordError("Markdown goes into many files; name a folder.")
    if path.suffix != ".jsonl" and path.resolve().parent == home.resolve():
        raise AfterwordError(f"{home} is for Afterword's own files; name FILE.jsonl.")
    if path.suffix != ".jsonl" and _holds_something_else(path):
        raise AfterwordError(f"{path} exists and is no export; name another file.")
    return not path.suffix and not path.exists()


def _holds_something_else(path: Path) -> bool:
    source = Source(path)
    return bool(source.head) and not own_export.recognises(source)


def _records(connection: Connection) -> Iterator[Portable]:
    after = 0
    while (page := connection.call(ReadRecords(after))).records:
        yield from page.records
        after = page.end


def _memories(connection: Connection) -> Iterator[Detail]:
    after = None
    while page := connection.call(ReadMemories(after)):
        yield from page
        last = page[-1].memory
        after = last.session, last.time, last.id

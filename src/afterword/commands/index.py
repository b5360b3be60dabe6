import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import SHORT_ID
from afterword.privacy.printable import one_line
from afterword.protocol.notes import IndexProject


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    indexed = Connection().call(IndexProject(cwd=terminal.here()))
    if args.json:
        terminal.print_json(indexed)
        return
    for digest in indexed.digests:
        terminal.say(f"{digest.id[:SHORT_ID]}  {one_line(digest.text, 100)}")
    print(f"{terminal.count(len(indexed.digests), 'digest')}, {indexed.changed} new or changed.")

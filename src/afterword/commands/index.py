import argparse

from afterword.commands.terminal import options, output
from afterword.memory import SHORT_ID
from afterword.privacy.printable import one_line
from afterword.protocol.client import Connection
from afterword.protocol.notes import IndexProject
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    indexed = Connection().call(IndexProject(cwd=console.here()))
    lines = [f"{each.id[:SHORT_ID]}  {one_line(each.text, 100)}" for each in indexed.digests]
    total = f"{output.count(len(lines), 'digest')}, {indexed.changed} new or changed."
    output.report(args, indexed, *lines, total)

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.memories import List


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_filter(parser, limit=20)


def run(args: argparse.Namespace) -> None:
    request = List(terminal.filter_of(args), args.limit, cwd=terminal.here())
    terminal.print_memories(Connection().call(request), args, chars=160)

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.memories import Search


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words or a question")
    terminal.add_filter(parser, limit=10)


def run(args: argparse.Namespace) -> None:
    request = Search(
        " ".join(args.query), terminal.filter_of(args), args.limit, cwd=terminal.here()
    )
    terminal.print_memories(Connection().call(request), args, chars=600)

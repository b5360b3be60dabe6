import argparse

from afterword.commands.terminal import options, output
from afterword.errors import AfterwordError
from afterword.protocol.client import Connection
from afterword.protocol.memories import Search
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words or a question")
    parser.add_argument("--file", metavar="PATH", help="the story of this file; needs no QUERY")
    options.add_filter(parser, limit=10)


def run(args: argparse.Namespace) -> None:
    if not args.query and not args.file:
        raise AfterwordError("There is nothing to search for; give a QUERY or --file PATH.")
    query, wanted = " ".join(args.query), options.filter_of(args)
    request = Search(query, wanted, args.limit, file=args.file or "", cwd=console.here())
    output.print_memories(Connection().call(request), args, chars=600)

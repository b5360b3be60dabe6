import argparse

from afterword.commands.terminal import options, output
from afterword.protocol.client import Connection
from afterword.protocol.memories import List
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser, limit=20)


def run(args: argparse.Namespace) -> None:
    request = List(options.filter_of(args), args.limit, cwd=console.here())
    output.print_memories(Connection().call(request), args, chars=160)

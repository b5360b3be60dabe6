import argparse
import gc

from afterword import hosts
from afterword.commands import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=hosts.TITLES, default="", help="the host that started it")


def run(args: argparse.Namespace) -> None:
    gc.disable()  # The SDK builds very many objects as it loads, none of them garbage.
    from afterword.mcp import server

    gc.freeze()
    gc.enable()
    server.serve(terminal.here(), args.host)

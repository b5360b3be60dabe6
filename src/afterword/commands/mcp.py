import argparse

from afterword import hosts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=hosts.TITLES, default="", help="the host that started it")


def run(args: argparse.Namespace) -> None:
    from afterword.mcp import server

    server.build(args.host).run()

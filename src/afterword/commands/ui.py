import argparse
import sys
from contextlib import suppress

from afterword.protocol.client import Connection
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    from afterword.web import loopback, site

    def announce(address: str) -> None:
        print(address, flush=True)
        print("The address opens once, in one browser. Ctrl-C stops the page.", file=sys.stderr)
        if not args.no_browser:
            loopback.open_browser(address)

    with suppress(KeyboardInterrupt):
        loopback.serve(site.routes(Connection(), console.here()), announce, cookie=True)

"""The options by which a benchmark is given a language model, as `afterword reflect` is."""

import argparse
import os

from afterword.hosts import readers
from afterword.reflect.reader import Reader
from harness.world import CACHE


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--with", dest="reader", metavar="READER", help="a client, or an address")
    parser.add_argument("--model", default="", metavar="NAME")


def chosen(args: argparse.Namespace) -> Reader | None:
    """A client gets a home folder of its own, so it needs its key in the environment."""
    if not args.reader:
        return None
    (home := CACHE / "reader").mkdir(exist_ok=True)
    os.environ["HOME"] = str(home)
    return readers.reader(args.reader, args.model)

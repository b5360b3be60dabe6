import argparse

from afterword.commands import pin
from afterword.commands.terminal import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_id(parser)
    parser.add_argument("--off", action="store_true", help="unmute it")


def run(args: argparse.Namespace) -> None:
    pin.set_mark(args, "muted")

import argparse

from afterword.system import launcher, processes
from afterword.system.paths import Paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs=argparse.REMAINDER)


def run(args: argparse.Namespace) -> None:
    paths = Paths.find()
    launcher.write(paths)
    processes.replace_with(str(paths.launcher), "hook", *args.arguments)

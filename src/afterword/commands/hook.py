import argparse
import os

from afterword.hook import launcher
from afterword.paths import Paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs=argparse.REMAINDER)


def run(args: argparse.Namespace) -> None:
    paths = Paths.find()
    launcher.write(paths)
    os.execv(paths.launcher, [str(paths.launcher), "hook", *args.arguments])

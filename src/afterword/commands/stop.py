import argparse

from afterword.protocol.client import Connection


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    stopped = Connection().stop()
    print("Stopped. It starts again when needed." if stopped else "The daemon is not running.")

import argparse

from afterword.protocol.client import Connection
from afterword.protocol.password import Lock


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    Connection().call(Lock())
    print("Locked. Until `afterword unlock`, nothing is recalled and new turns are kept sealed.")

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.syncing import LogOut


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    problem = Connection().call(LogOut())
    print("Logged out. Memories stay on this device and on the server.")
    if problem:
        terminal.say(problem, "It was not told, so revoke this device with `afterword devices`.")

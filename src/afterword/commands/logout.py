import argparse

from afterword.commands.terminal import output
from afterword.protocol.client import Connection
from afterword.protocol.sync import LogOut


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    problem = Connection().call(LogOut())
    print("Logged out. Memories stay on this device and on the server.")
    if problem:
        output.say(problem, "It was not told, so revoke this device with `afterword devices`.")

import argparse

from afterword.client import Connection
from afterword.commands import pause, terminal
from afterword.protocol.projects import Pause

configure = pause.configure


def run(args: argparse.Namespace) -> None:
    name = Connection().call(Pause(False, args.all_projects, cwd=terminal.here()))
    terminal.say(f"Resumed in {name}.")

import argparse

from afterword.commands import pause
from afterword.commands.terminal import output
from afterword.protocol.client import Connection
from afterword.protocol.projects import Pause
from afterword.system import console

configure = pause.configure


def run(args: argparse.Namespace) -> None:
    name = Connection().call(Pause(False, args.all_projects, cwd=console.here()))
    output.say(f"Resumed in {name}.")

import argparse

from afterword.commands.terminal import options, output
from afterword.protocol.client import Connection
from afterword.protocol.projects import Pause
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_all_projects(parser)


def run(args: argparse.Namespace) -> None:
    name = Connection().call(Pause(True, args.all_projects, cwd=console.here()))
    resume = "afterword resume --all-projects" if args.all_projects else "afterword resume"
    output.say(f"Paused in {name}: nothing is captured or recalled until `{resume}`.")

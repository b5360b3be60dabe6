import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.projects import Pause


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all-projects", action="store_true", help="not only this project")


def run(args: argparse.Namespace) -> None:
    name = Connection().call(Pause(True, args.all_projects, cwd=terminal.here()))
    resume = "afterword resume" + " --all-projects" * args.all_projects
    terminal.say(f"Paused in {name}: nothing is captured or recalled until `{resume}`.")

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.projects import Join, ListProjects, Separate


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_json(parser)
    parser.epilog = "A PROJECT is its name, its identity as listed, or a folder in it."
    actions = parser.add_subparsers(dest="action")
    join = actions.add_parser("join", help="treat two projects as one")
    join.add_argument("source", metavar="PROJECT")
    join.add_argument("target", metavar="INTO", nargs="?", default=".", help="default: this one")
    separate = actions.add_parser("separate", help="take a join back")
    separate.add_argument("source", metavar="PROJECT")
    for action in (join, separate):
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )


def run(args: argparse.Namespace) -> None:
    connection, cwd = Connection(), terminal.here()
    if args.action == "join":
        connection.call(Join(args.source, args.target, cwd=cwd))
    elif args.action == "separate":
        connection.call(Separate(args.source, cwd=cwd))
    projects = connection.call(ListProjects(cwd=cwd))
    if args.json:
        terminal.print_json(projects)
        return
    if not projects:
        print("No project has memories yet.")
    for project in projects:
        counts = f"{terminal.count(project.turns, 'turn')}, {terminal.count(project.notes, 'note')}"
        state = f"last active {terminal.when(project.last_active)}{', paused' * project.paused}"
        terminal.say(f"{project.name}  {counts}, {state}", f"  {project.project}")
        for alias in project.aliases:
            terminal.say(f"  also {alias}")

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import PERSONAL
from afterword.protocol.syncing import Choices, Choose, SyncNow

_SECONDS = 6 * 3600.0  # A first sync may carry years.


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "on or off for this project on this device; list shows the choice"
    parser.add_argument("action", nargs="?", choices=["on", "off", "list"], help=summary)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--personal", action="store_true", help="on or off for personal notes")
    which.add_argument("--all-projects", action="store_true", help="on or off for everything")
    terminal.add_json(parser)
    parser.set_defaults(error=parser.error)


def run(args: argparse.Namespace) -> None:
    connection, changes = Connection(), args.action in ("on", "off")
    if (args.personal or args.all_projects) and not changes:
        args.error("--personal and --all-projects go with on or off")
    if not args.action:
        return _now(connection, args)
    request = Choose(
        on=args.action == "on",
        here=changes and not (args.personal or args.all_projects),
        projects=(PERSONAL,) * args.personal,
        all_projects=args.all_projects,
        cwd=terminal.here(),
    )
    choices = connection.call(request)
    return terminal.print_json(choices) if args.json else terminal.say(*describe(choices))


def describe(choices: Choices, *, states: bool = True) -> list[str]:
    lines = []
    for offer in choices.projects:
        counts = f"{terminal.count(offer.turns, 'turn')}, {terminal.count(offer.notes, 'note')}"
        state = ("on " if offer.synced else "off") * states
        identity = f" ({offer.project})" * (offer.project not in (PERSONAL, offer.name))
        lines.append(f"{state}  {offer.name}{identity}: {counts}")
    return lines + [f"{'on ' if choices.all_projects else 'off'}  any other project"] * states


def _now(connection: Connection, args: argparse.Namespace) -> None:
    tally = connection.call(SyncNow(), _SECONDS)
    if args.json:
        return terminal.print_json(tally)
    print(f"In sync. Pushed {terminal.count(tally.pushed, 'record')} and pulled {tally.pulled:,}.")
    if tally.forgotten:
        print(
            f"Deleted {terminal.count(tally.forgotten, 'memory', 'memories')} forgotten elsewhere."
        )
    if tally.set_aside:
        print(f"Set {terminal.count(tally.set_aside, 'record')} aside; see `afterword status`.")
    if not tally.pushed and not tally.pulled:
        choices = connection.call(Choose())
        if not (choices.all_projects or any(offer.synced for offer in choices.projects)):
            print("None of your own projects is chosen; run `afterword sync on` in one.")
    return None

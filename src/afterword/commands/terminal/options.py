"""The flags that several commands take, each spelled and explained in one way."""

import argparse

from afterword.commands.terminal.parser import sentence
from afterword.protocol.memories import Filter

AnyParser = argparse.ArgumentParser


def add_json(parser: AnyParser, default: object = False) -> None:
    parser.add_argument("--json", action="store_true", default=default, help="print JSON")


def add_yes(parser: AnyParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")


def add_id(parser: AnyParser) -> None:
    parser.add_argument("id", metavar="ID", help="a memory's id, or the start of it")


def add_limit(parser: AnyParser, default: int) -> None:
    parser.add_argument(
        "--limit", type=int, default=default, metavar="N", help=f"default: {default}"
    )


def add_all_projects(parser: AnyParser) -> None:
    parser.add_argument("--all-projects", action="store_true", help="not only this project")


def add_filter(parser: AnyParser, *, limit: int) -> None:
    add_limit(parser, limit)
    add_all_projects(parser)
    when = 'a date such as 2026-03-02, 7d or "last week"'
    parser.add_argument("--since", default="", metavar="DATE", help=when)
    parser.add_argument("--kind", default="", help="turn, note, or a kind of note")
    add_json(parser)


def filter_of(args: argparse.Namespace) -> Filter:
    return Filter(all_projects=args.all_projects, since=args.since, kind=args.kind)


class Actions:
    """The second word of a command such as `projects join`. It ends up in `args.action`."""

    def __init__(self, parser: AnyParser, *, required: bool = False) -> None:
        word = "ACTION" if required else "[ACTION]"
        self._choices = parser.add_subparsers(
            dest="action", title="actions", metavar=word, required=required
        )
        if not required:
            add_json(parser)
        # Given before the action, --json must not be overruled by a default after it.
        self._json = False if required else argparse.SUPPRESS

    def add(self, name: str, summary: str, /, *, json: bool = True, **needed: str) -> AnyParser:
        """`needed` has the help for each argument that the action requires."""
        action: AnyParser = self._choices.add_parser(
            name, help=summary, description=sentence(summary)
        )
        for argument, help in needed.items():
            action.add_argument(argument, metavar=argument.upper(), help=help)
        if json:
            add_json(action, self._json)
        return action

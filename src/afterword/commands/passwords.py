"""Taking a password from a person or a script. Never from an argument, which others can see."""

import argparse
import getpass
import sys

from afterword.errors import AfterwordError

_LINE_CHARS = 4096


def add_stdin(parser: argparse._ActionsContainer, help: str) -> None:
    parser.add_argument("--password-stdin", action="store_true", help=help)


def read(what: str, args: argparse.Namespace) -> str:
    if args.password_stdin:
        typed = sys.stdin.readline(_LINE_CHARS).removeprefix("\ufeff").rstrip("\r\n")
    elif sys.stdin.isatty():
        try:
            typed = getpass.getpass(f"{what.capitalize()}: ")
        except EOFError:
            typed = ""
    else:
        raise AfterwordError(f"There is no terminal to ask for the {what}; use --password-stdin.")
    if not typed:
        remedy = "give it on a line of its own" if args.password_stdin else "try again"
        raise AfterwordError(f"The {what} is missing; {remedy}.")
    return typed

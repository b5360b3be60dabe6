import argparse
import difflib
import os
import sys
from pathlib import Path

from afterword.commands.terminal import options, output, questions
from afterword.errors import AfterwordError
from afterword.privacy.printable import printable
from afterword.protocol.client import Connection
from afterword.protocol.rules import DraftRule
from afterword.system import console, files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="a rule, another note, or a turn that states a rule"
    )
    parser.add_argument("--dry-run", action="store_true", help="only show the change")
    options.add_yes(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    rule = Connection().call(DraftRule(args.id, cwd=console.here()))
    file, name = Path(rule.file), os.path.relpath(rule.file, rule.root)
    if not rule.said_in:
        old = _read(file)
        diff = printable(_diff(name, old, _extended(old, rule.text)))
        print(diff, file=sys.stderr if args.json else sys.stdout, flush=True)
    adds = not rule.said_in and not args.dry_run
    if adds:
        questions.confirm(f"Add this to {name}?", args.yes)
        # Read again, since it may have been edited while the question waited.
        files.write(file, _extended(_read(file), rule.text).encode(), files.SHARED)
    said = f"Added to {name}." if adds else "Nothing was changed."
    result = {"file": rule.file, "text": rule.text, "added": adds}
    output.report(args, result, f"{rule.said_in} says that already." if rule.said_in else said)


def _read(file: Path) -> str:
    try:
        return file.read_bytes().decode() if file.exists() else ""
    except UnicodeError:
        raise AfterwordError(f"{file} is not UTF-8; convert it first.") from None


def _extended(old: str, rule: str) -> str:
    """The rule as one more item, with the file's own line endings."""
    newline, lines = "\r\n" if "\r\n" in old else "\n", old.splitlines()
    if old and not old.endswith("\n"):
        old += newline
    if lines and lines[-1].strip() and not lines[-1].startswith(("- ", "  ")):
        old += newline  # A new list starts here.
    return f"{old}- {f'{newline}  '.join(rule.splitlines())}{newline}"


def _diff(name: str, old: str, new: str) -> str:
    lines = old.splitlines(), new.splitlines()
    return "\n".join(difflib.unified_diff(*lines, f"a/{name}", f"b/{name}", lineterm=""))

import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.errors import AfterwordError
from afterword.memory import SHORT_ID
from afterword.protocol.recall import ListRecalls


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", default="", metavar="ID", help="in this session of a host")
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    recalls = Connection().call(ListRecalls(args.session, cwd=terminal.here()))
    if not recalls:
        where = "in that session" if args.session else "here yet"
        raise AfterwordError(
            f"No prompt has been seen {where}; `afterword doctor` checks the hooks."
        )
    [recall] = recalls
    if args.json:
        terminal.print_json(recall)
        return
    terminal.say(f"{terminal.when(recall.time)}  {recall.host}  session {recall.session}")
    terminal.say(f"Prompt: {recall.prompt or '(not kept)'}", "")
    cost = f"{len(recall.context):,} characters, {recall.milliseconds:.0f} ms"
    terminal.say(
        recall.skipped or (f"Injected ({cost}):" if recall.injected else "Injected nothing.")
    )
    for title, verdicts in (("", recall.injected), ("\nPassed over:", recall.passed_over)):
        if verdicts and title:
            print(title)
        for verdict in verdicts:
            terminal.say(
                f"  {verdict.id[:SHORT_ID]}  {verdict.reason}", f"            {verdict.text}"
            )

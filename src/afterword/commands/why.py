import argparse

from afterword.commands.terminal import options, output
from afterword.errors import AfterwordError
from afterword.memory import SHORT_ID
from afterword.protocol.client import Connection
from afterword.protocol.recall import ListRecalls, Verdict
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--session", default="", metavar="ID", help="in this session, by the host's id for it"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    recalls = Connection().call(ListRecalls(args.session, cwd=console.here()))
    if not recalls:
        where = "in that session" if args.session else "here yet"
        raise AfterwordError(
            f"No prompt has been seen {where}; `afterword doctor` checks the hooks."
        )
    [recall] = recalls
    if args.json:
        output.print_json(recall)
        return
    output.say(f"{output.when(recall.time)}  {recall.host}  session {recall.session}")
    output.say(f"Prompt: {recall.prompt or '(not kept)'}", "")
    cost = f"{len(recall.context):,} characters, {recall.milliseconds:.0f} ms"
    output.say(
        recall.skipped or (f"Injected ({cost}):" if recall.injected else "Injected nothing.")
    )
    _print(recall.injected)
    if recall.passed_over:
        print("\nPassed over:")
        _print(recall.passed_over)


def _print(verdicts: list[Verdict]) -> None:
    for verdict in verdicts:
        output.say(f"  {verdict.id[:SHORT_ID]}  {verdict.reason}", f"            {verdict.text}")

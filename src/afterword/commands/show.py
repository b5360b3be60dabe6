import argparse

import msgspec

from afterword.client import Connection
from afterword.commands import terminal
from afterword.memory import Turn, describe
from afterword.protocol.memories import Detail, Read


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or the start of one")
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    detail = Connection().call(Read(args.id, cwd=terminal.here()))
    if args.json:
        files = detail.memory.files if isinstance(detail.memory, Turn) else ()
        more = {"files": files, "history": detail.history}
        terminal.print_json(msgspec.structs.asdict(detail.summary) | more)
        return
    summary = detail.summary
    origin = {"session": summary.session, "branch": summary.branch, "commit": summary.commit[:10]}
    origin["saved by the"] = summary.by or ""
    terminal.say(terminal.heading(summary, project=True))
    terminal.say("  ".join(f"{name} {value}" for name, value in origin.items() if value))
    for title, text in _sections(detail):
        if text:
            terminal.say("", *filter(None, [title]), text)


def _sections(detail: Detail) -> list[tuple[str, str]]:
    memory = detail.memory
    if isinstance(memory, Turn):
        return [
            ("Prompt:", memory.prompt),
            ("Answer:", memory.answer or "(interrupted)" * memory.interrupted),
            *(("Sub-agent:", finding) for finding in memory.findings),
            *(("Command:", describe(outcome)) for outcome in memory.outcomes),
            ("Plan:", memory.plan),
            ("Files changed:", "\n".join(memory.files)),
        ]
    facts = "\n".join(f"{fact.subject} {fact.predicate} {fact.object}" for fact in memory.facts)
    versions = [f"{terminal.heading(other)}\n  {other.text}" for other in detail.history]
    return [("", memory.text), ("Facts:", facts), ("History:", "\n".join(versions))]

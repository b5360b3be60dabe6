import argparse
from datetime import UTC, datetime

import msgspec

from afterword.commands.terminal import options, output
from afterword.memory import SHORT_ID, Fact, Note, Turn
from afterword.notes import descriptions
from afterword.protocol.client import Connection
from afterword.protocol.memories import Detail, Read
from afterword.system import console


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_id(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    detail = Connection().call(Read(args.id, cwd=console.here()))
    if args.json:
        output.print_json(msgspec.structs.asdict(detail.summary) | _more(detail))
        return
    summary = detail.summary
    origin = {"session": summary.session, "branch": summary.branch, "commit": summary.commit[:10]}
    origin["saved by the"] = summary.by or ""
    output.say(output.heading(summary, project=True))
    output.say("  ".join(f"{name} {value}" for name, value in origin.items() if value))
    for title, text in _sections(detail):
        if text:
            output.say("", *filter(None, [title]), text)


def _more(detail: Detail) -> dict[str, object]:
    memory = detail.memory
    note = memory if isinstance(memory, Note) else None
    return {
        "files": memory.files if isinstance(memory, Turn) else (),
        "entities": [msgspec.structs.asdict(entity) for entity in note.entities] if note else [],
        "facts": [_dated(fact) for fact in note.facts] if note else [],
        "history": detail.history,
    }


def _dated(fact: Fact) -> dict[str, object]:
    moments = {"since": fact.since, "until": fact.until}
    dates = {k: None if v is None else datetime.fromtimestamp(v, UTC) for k, v in moments.items()}
    return msgspec.structs.asdict(fact) | dates


def _sections(detail: Detail) -> list[tuple[str, str]]:
    memory = detail.memory
    if isinstance(memory, Turn):
        return [(f"{title}:", text) for title, text in descriptions.parts(memory)]
    versions = [f"{output.heading(other)}\n  {other.text}" for other in detail.history]
    return [
        ("", memory.text),
        ("About:", "\n".join(map(descriptions.entity, memory.entities))),
        ("Facts:", "\n".join(map(descriptions.fact, memory.facts))),
        ("From the turns:", ", ".join(id[:SHORT_ID] for id in memory.sources)),
        ("Outdates:", ", ".join(id[:SHORT_ID] for id in memory.outdates)),
        ("History:", "\n".join(versions)),
    ]

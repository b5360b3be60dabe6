import argparse

from afterword.client import Connection
from afterword.commands import terminal
from afterword.protocol.notes import Action, Undo

_OUTCOMES: dict[Action, str] = {
    "save": "Took back the save. This note is gone:",
    "replace": "Took back the replacement. This note is current again:",
    "link": "Took back the links of:",
    "pin": "Unpinned:",
    "unpin": "Pinned again:",
    "mute": "Unmuted:",
    "unmute": "Muted again:",
    "merge": "Took back the merge. The two entities are separate again.",
    "dismiss": "Took back the dismissal. `afterword tidy` lists that finding again.",
    "join": "Took back the join. The two projects are separate again.",
    "separate": "Took back the separation. The projects are one again.",
    "index": "Took back the index. The digests are as they were before it.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    terminal.add_json(parser)


def run(args: argparse.Namespace) -> None:
    undone = Connection().call(Undo(cwd=terminal.here()))
    if args.json:
        terminal.print_json(undone)
        return
    print(_OUTCOMES[undone.action])
    for memory in undone.memories if undone.action != "index" else ():
        terminal.say(terminal.heading(memory), f"  {memory.text}")

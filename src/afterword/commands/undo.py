import argparse

from afterword.commands.terminal import options, output
from afterword.protocol.client import Connection
from afterword.protocol.notes import Action, Undo
from afterword.system import console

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
    "repeat": "Took back the repetition of:",
    "accept": "Took back the acceptance.",
    "drop": "Took back the dropping. `afterword rules` lists those again.",
    "reflect": "Took back the reflection and its new rules and notes. Its turns are unread again.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    undone = Connection().call(Undo(cwd=console.here()))
    if args.json:
        output.print_json(undone)
        return
    print(_OUTCOMES[undone.action])
    for memory in undone.memories if undone.action not in ("index", "reflect") else ():
        output.say(output.heading(memory), f"  {memory.text}")

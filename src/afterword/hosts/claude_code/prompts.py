"""Telling what a person typed from what Claude Code sends in their name."""

import re

_HOST_MADE = re.compile(
    r"<(?:task-notification|teammate-message|channel|tick|command-\w+|local-command-\w+"
    r"|bash-(?:input|stdout|stderr))[ >]|\[Request interrupted"
)
_ATTACHED = re.compile(r"\s*<(ide_\w+|system-reminder)>.*?</\1>", re.DOTALL)


def typed(prompt: str) -> str:
    """Empty if nothing of it was."""
    at = 0
    while attached := _ATTACHED.match(prompt, at):
        at = attached.end()
    text = prompt[at:].strip()
    return "" if _HOST_MADE.match(text) else text

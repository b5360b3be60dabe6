"""A rule or a proposal, as the commands show it."""

from afterword.memory import SHORT_ID
from afterword.notes import descriptions
from afterword.privacy.printable import one_line
from afterword.protocol.rules import Listed

_MOST_QUOTED = 3


def of(rule: Listed) -> list[str]:
    """One that waits comes with the person's words, to judge it by."""
    indent = " " * (SHORT_ID + 2)
    lines = [
        f"{rule.id[:SHORT_ID]}  {one_line(rule.text, len(rule.text))}",
        f"{indent}{descriptions.rule(rule)}",
    ]
    quoted = [] if rule.accepted else [said for said in rule.said if said.words]
    for said in quoted[-_MOST_QUOTED:]:
        lines.append(f'{indent}{said.time.astimezone():%Y-%m-%d}  "{said.words}"')
    return lines

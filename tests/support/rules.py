"""Looking at what a session is given as the person's instructions."""

from afterword.privacy.echo import RULES_CLOSING, RULES_OPENING


def binding(context):
    """The lines in the frame of rules, without their ids."""
    framed = context.partition(f"{RULES_OPENING}\n")[2].partition(f"\n{RULES_CLOSING}")[0]
    return [line.partition("] ")[2] or line for line in framed.splitlines()[1:]]

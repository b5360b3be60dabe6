"""Which outcomes teach something about a command."""

from afterword.memory import Outcome
from afterword.text.shell import error_lines, jobs

_NO_SUCH_PROGRAM = 127


def teaches(outcome: Outcome) -> bool:
    """Not if the code was mended, nor if the same command passed by chance."""
    if not outcome.worked:
        return False
    differs = jobs.essence(outcome.command) != jobs.essence(outcome.worked)
    if outcome.edited:  # No edit puts a program on the path.
        return differs and outcome.exit_code == _NO_SUCH_PROGRAM
    return differs or bool(remedies(outcome))


def is_open(outcome: Outcome) -> bool:
    """The next turn may yet make a lesson of it."""
    return not outcome.worked and not outcome.edited


def remedies(outcome: Outcome) -> list[str]:
    return [step for step in outcome.steps if not jobs.only_checks(step)]


def answers(outcome: Outcome, command: str, error: str) -> bool:
    """Whether a lesson is one for this failure."""
    earlier, now = error_lines.substance(outcome.error), error_lines.substance(error)
    if not teaches(outcome) or not error_lines.same(earlier, now):
        return False
    if error_lines.is_vague(earlier & now) and not jobs.same_job(outcome.command, command):
        return False
    return bool(remedies(outcome)) or jobs.essence(command) != jobs.essence(outcome.worked)


def terms(error: str, *, taught: bool) -> set[str]:
    """What a failure is filed under in the index."""
    return {f"{'lesson' if taught else 'failure'} {line}" for line in error_lines.substance(error)}

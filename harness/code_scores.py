"""How many of `code_cases.py` get the right mark or lesson."""

from typing import NamedTuple

from harness import code_cases
from harness.desk import Desk
from harness.local_daemon import LocalDaemon

_ASKED = "How do the harbour ledger invoices work?"


class Tally(NamedTuple):
    wanted: int  # Cases that should get a mark or a lesson,
    missed: list[str]
    unwanted: int  # and those that should not.
    wrong: list[str]

    @property
    def right_share(self) -> float:
        return 100 - 100 * len(self.missed) / self.wanted

    @property
    def wrong_share(self) -> float:
        return 100 * len(self.wrong) / self.unwanted

    def cells(self) -> list[str]:
        right = f"{self.wanted - len(self.missed)} of {self.wanted} ({self.right_share:.0f}%)"
        return [right, f"{len(self.wrong)} of {self.unwanted} ({self.wrong_share:.0f}%)"]


def tally(results: list[tuple[str, str, str]]) -> Tally:
    """From each case's name, label and result. The wrong mark or lesson is missed and wrong."""
    wanted = sum(bool(label) for _, label, _ in results)
    missed = [f"{name}: {got!r}" for name, label, got in results if label not in got]
    wrong = [
        f"{name}: {got!r}" for name, label, got in results if got and not (label and label in got)
    ]
    return Tally(wanted, missed, len(results) - wanted, wrong)


def marks(local: LocalDaemon) -> Tally:
    results = []
    for number, (name, (story, label)) in enumerate(code_cases.STORIES.items()):
        desk = Desk(local, f"story{number}", code_cases.FILES)
        for line in story:
            if line.startswith("turn "):
                does, edits, answer = code_cases.TURNS[line.removeprefix("turn ")]
                desk.session().turn(_ASKED, answer, does=does, edits=edits)
            else:
                desk.sh(line)
        [recalled] = desk.ask(_ASKED)
        results.append((name, label, recalled.partition("] ")[0].partition(", ")[2]))
    return tally(results)


def lessons(local: LocalDaemon) -> Tally:
    """All in one project, so that every error has the others to be mistaken for."""
    desk, results = Desk(local, "lessons", code_cases.FILES), []
    for failure, following, _ in code_cases.LESSONS.values():
        session = desk.session()
        session.prompt("Get it working.")
        session.run(*failure)
        for step in following:
            if step == "next turn":
                session.send("answer", "It fails.")
                session.prompt("Try again.")
            elif step == "edit":
                session.edit("billing/tax.py")
            else:
                session.run(step)
        session.send("answer", "Done.")
    for name, (_, _, probes) in code_cases.LESSONS.items():
        for command, error, label in probes:
            session = desk.session(host="claude-code")
            session.prompt("Go on.")
            told = session.run(command, error).partition("What worked: ")[2].partition("\n")[0]
            results.append((f"{name}, {command}", label, told))
    return tally(results)

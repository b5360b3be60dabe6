"""The latest work on a project and branch, for a session that is to carry it on."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from afterword.memory import SHORT_ID, Place, Turn
from afterword.privacy.printable import one_line
from afterword.protocol.handoff import Failure, Handoff, Thread
from afterword.text import english
from afterword.text.shell import command_line, jobs
from afterword.vault import marks, turns
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

_ASKING = re.compile(
    r"\b(?:where|what) (?:did |had )?(?:we|i|you|it|they|\w+(?: code)?) (?:left|leave) off\b"
    r"|\bwhere (?:were|was) (?:we|i)\W*$"
    r"|\bwhat (?:were|was) (?:we|i) (?:working on|doing)\W*(?:last.*)?$"
    r"|\b(?:continue|resume|carry on|pick up|go on|finish)(?: with| from)? (?:the |our |my )?"
    r"(?:(?:last|previous|earlier|yesterday'?s) (?:session|work|task)|last time|yesterday"
    r"|where (?:we|i|you) (?:stopped|were|was))\b",
    re.IGNORECASE,
)
_ASKING_CHARS = 300
_LOOKED_AT_TURNS = 500
_SESSION_TURNS = 100
_SIDE_BY_SIDE_SECONDS = 4 * 3600  # Sessions that overlapped and ended this close are rivals.
_MOST_CANDIDATES = 4
_ANSWERS = 2


def is_asked_for(prompt: str) -> bool:
    return len(prompt) <= _ASKING_CHARS and bool(_ASKING.search(prompt))


def latest(vault: Vault, place: Place, *, session: str = "", without: str = "") -> Handoff | None:
    """This branch goes before this worktree, and both before what is merely newest."""
    projects, muted = vault.projects.group(place.project), marks.marked(vault, "muted")

    def newest(limit: int, **narrower: Any) -> list[Turn]:
        found = vault.memories.newest(Selection(projects=projects, kind="turn", **narrower), limit)
        return [t for t in found if isinstance(t, Turn) and t.id not in muted and not t.author]

    by_session: dict[str, list[Turn]] = {}
    for turn in newest(_LOOKED_AT_TURNS):
        if turn.session.startswith(session) and turn.session != without:
            by_session.setdefault(turn.session, []).append(turn)
    threads = [thread for thread in by_session.values() if any(map(_is_work, thread))]
    if not threads:
        return None

    def closeness(thread: list[Turn]) -> tuple[bool, bool]:
        return thread[0].place.branch == place.branch, thread[0].place.root == place.root

    best, *others = (t for t in threads if closeness(t) == max(map(closeness, threads)))
    rivals = [thread for thread in others if _rivals(best, thread)][:_MOST_CANDIDATES]
    whole = newest(_SESSION_TURNS, session=best[0].session)[::-1]
    plan = next((turn.plan for turn in reversed(whole) if turn.plan), "")
    return Handoff(
        **_describe(whole[::-1]),
        last_prompt=whole[-1].prompt,
        answers=[turn.answer for turn in whole if turn.answer][-_ANSWERS:],
        unanswered=not whole[-1].answer,
        open_tasks=[line[6:] for line in plan.splitlines() if line.startswith("- [ ] ")],
        files=list(dict.fromkeys(file for turn in reversed(whole) for file in turn.files)),
        failing=_still_failing(vault, whole),
        candidates=[Thread(**_describe(thread)) for thread in rivals],
    )


def _is_work(turn: Turn) -> bool:
    return bool(turn.files or turn.plan or turn.outcomes) or _sets_goal(turn)


def _sets_goal(turn: Turn) -> bool:
    return not english.is_chore(turn.prompt) and not is_asked_for(turn.prompt)


def _rivals(best: list[Turn], other: list[Turn]) -> bool:
    if best[0].place.root != other[0].place.root or best[0].place.branch != other[0].place.branch:
        return True
    return best[-1].time < other[0].time > best[0].time - _SIDE_BY_SIDE_SECONDS


def _describe(thread: list[Turn]) -> dict[str, Any]:
    """From a session's turns, newest first."""
    last = thread[0]
    return {
        "id": last.id,
        "host": last.host,
        "session": last.session,
        "time": datetime.fromtimestamp(int(last.time), UTC),
        "branch": last.place.branch,
        "worktree": last.place.root,
        "goal": next(filter(_sets_goal, reversed(thread)), thread[-1]).prompt,
    }


def _still_failing(vault: Vault, whole: list[Turn]) -> list[Failure]:
    """A turn lists only its own failures, and a later turn may have put them right."""
    failing: dict[str, str] = {}
    for turn in whole:
        records = vault.records.versions(turn.id) if failing or turn.outcomes else []
        for part in turns.parts(records):
            if part.kind != "command" or command_line.only_reads(part.text):
                continue
            failing = {c: e for c, e in failing.items() if not jobs.same_job(c, part.text)}
            if part.output:
                failing[part.text] = part.output
    return [Failure(*pair) for pair in failing.items()]


def lines(handoff: Handoff, chars: int) -> list[str]:
    """Within about `chars`, which the parts share by what they need."""
    parts = list(_parts(handoff))
    room, cut = chars, {}
    for done, (title, text) in enumerate(sorted(parts, key=lambda part: len(part[1]))):
        cut[title] = one_line(f"{title} {text}", max(room // (len(parts) - done), 20))
        room -= len(cut[title]) + 1
    return [cut[title] for title, _ in parts]


def _parts(handoff: Handoff) -> Iterator[tuple[str, str]]:
    yield f"Latest work [{_label(handoff)}]:", handoff.goal
    if handoff.last_prompt != handoff.goal:
        title = "Last prompt, never answered:" if handoff.unanswered else "Last prompt:"
        yield title, handoff.last_prompt
    titles = ["Answer before:", "Last answer:"][-len(handoff.answers) :]
    yield from zip(titles, handoff.answers, strict=False)
    failing = (f"`{failure.command}`: {failure.error}" for failure in handoff.failing)
    listed = {
        "Open tasks:": handoff.open_tasks,
        "Files changed:": handoff.files,
        "Still failing:": failing,
    }
    yield from ((title, text) for title, items in listed.items() if (text := "; ".join(items)))
    for other in handoff.candidates:
        yield f"Or was this meant [{_label(other)}]:", one_line(other.goal, 100)


def _label(thread: Thread) -> str:
    when = f"{thread.time.astimezone():%Y-%m-%d %H:%M} {thread.id[:SHORT_ID]}"
    return ", ".join(filter(None, [when, thread.host, thread.branch and f"branch {thread.branch}"]))

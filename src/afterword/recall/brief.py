"""What every session and sub-agent starts with: pinned notes and standing preferences."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from afterword.memory import PERSONAL, SHORT_ID, Memory, Note, Place
from afterword.privacy.printable import one_line
from afterword.recall import frame, sentences
from afterword.recall.frame import Excerpt
from afterword.recall.staleness import GIT_SECONDS, Staleness
from afterword.repo.git_answers import GitAnswers
from afterword.vault import marks
from afterword.vault.memories import Selection
from afterword.vault.store import Vault

BRIEF_CHARS = 1_200
GUIDANCE = (
    "Afterword: call search_memory when earlier work or decisions may matter, "
    "and add_memory for a decision, preference or lesson that later sessions will need."
)
_NAME_CHARS = 60
_SHORTEST_LINE = 90  # Cut any shorter, a note would no longer say what it is about.
_MORE = "- And {} more, which list_memories and search_memory find."


class Brief(NamedTuple):
    text: str
    excerpts: list[Excerpt]  # What it holds in full. Recall can still give the rest of the others.


def compose(
    vault: Vault,
    place: Place,
    git: GitAnswers,
    *,
    without: Collection[str] | None = None,
    tools: bool = True,
) -> Brief:
    """With `without`, for a session that has had its brief: only what is new since.

    An agent that has no `tools` is not told to call any.
    """
    projects = vault.projects.group(place.project)
    staleness = Staleness(vault, place, git.within(GIT_SECONDS))
    pinned, preferences = (
        [memory for memory in memories if not staleness.instructions.says_all(memory.text)]
        for memories in _standing(vault, projects)
    )
    # Recall will not give these again, so this is the place for their remarks.
    lines = {m.id: _line(m, ", ".join(["pinned", *staleness.of(m).remarks])) for m in pinned}
    lines |= {m.id: _line(m, "preference") for m in preferences if m.id not in lines}
    heading = [f"Project: {one_line(place.name, _NAME_CHARS)}"]
    if not lines and not vault.memories.newest(Selection(projects=projects), 1):
        heading = []
    room = BRIEF_CHARS - len(frame.frame([*heading, _MORE.format(len(lines))])) - len(GUIDANCE) - 1
    fitted = _fit(lines, {memory.id for memory in pinned}, room)
    whole = [m for m in {m.id: m for m in pinned + preferences}.values() if m.id in fitted]
    whole = [m for m in whole if fitted[m.id] == lines[m.id]]
    if without is not None:
        new = [memory for memory in whole if memory.id not in without]
        return Brief(frame.frame([lines[memory.id] for memory in new]), [*map(_excerpt, new)])
    given = [*heading, *fitted.values()]
    if tools and len(fitted) < len(lines):
        given.append(_MORE.format(len(lines) - len(fitted)))
    text = f"{frame.frame(given)}\n{GUIDANCE}" if tools else frame.frame(given)
    return Brief(text.strip(), [*map(_excerpt, whole)])


def _standing(vault: Vault, projects: tuple[str, ...]) -> tuple[list[Memory], list[Memory]]:
    """Each the newest first."""
    muted = marks.marked(vault, "muted")
    pinned = [
        memory
        for memory in map(vault.memories.get, marks.marked(vault, "pinned") - muted)
        if memory and memory.project in (*projects, PERSONAL)
        if not (isinstance(memory, Note) and marks.replaced_by(vault, memory))
    ]
    personal = reversed(marks.current(vault, [PERSONAL]))
    return (
        sorted(pinned, key=lambda memory: memory.time, reverse=True),
        [note for note in personal if note.note_kind == "preference" and note.id not in muted],
    )


def _line(memory: Memory, label: str) -> str:
    by = memory.author or ("an agent" if isinstance(memory, Note) and memory.by == "agent" else "")
    labels = f"{date.fromtimestamp(memory.time)} {memory.id[:SHORT_ID]}, {label}"
    if by:
        labels += f", by {by}"
    return one_line(f"- [{labels}] {memory.text}", 2 * BRIEF_CHARS)


def _fit(lines: dict[str, str], pinned: set[str], room: int) -> dict[str, str]:
    """Pinned notes are cut to make room for each other. Preferences get what they leave."""
    fitted: dict[str, str] = {}
    # A long pinned note must not push out every preference.
    reserved = min(sum(len(line) + 1 for id, line in lines.items() if id not in pinned), room // 3)
    pins = {id: line for id, line in lines.items() if id in pinned}
    needed = sum(min(len(line), _SHORTEST_LINE) + 1 for line in pins.values())
    fitted |= _share(pins, min(room, max(room - reserved, needed)))
    room -= sum(len(line) + 1 for line in fitted.values())
    return fitted | _share({id: line for id, line in lines.items() if id not in pinned}, room)


def _share(lines: dict[str, str], room: int) -> dict[str, str]:
    """As many as fit, with the long ones cut to one length."""
    taken, left = {}, room
    for id, line in lines.items():
        if (left := left - min(len(line), _SHORTEST_LINE) - 1) < 0:
            break
        taken[id] = line
    for at, id in enumerate(sorted(taken, key=lambda id: len(lines[id]))):
        taken[id] = one_line(lines[id], room // (len(taken) - at) - 1)
        room -= len(taken[id]) + 1
    return taken


def _excerpt(memory: Memory) -> Excerpt:
    return Excerpt(memory, tuple(sentences.of(memory, None)))

"""Putting back what a host's compaction dropped."""

from afterword.memory import Note
from afterword.notes import marks
from afterword.recall import corrections, frame
from afterword.recall.frame import Excerpt
from afterword.recall.session import Session
from afterword.search import passages
from afterword.vault.store import Vault


def restore(vault: Vault, session: Session, budget: int) -> list[Excerpt]:
    """The latest of what was recalled, as far as it still holds. The rest can be recalled again."""
    muted, room = marks.marked(vault, "muted"), budget - frame.FRAME_CHARS
    restored: list[Excerpt] = []
    for id, numbers in reversed(session.shown.items()):
        memory = vault.memories.get(id)
        if (
            not memory
            or id in muted
            or (isinstance(memory, Note) and marks.replaced_by(vault, memory))
        ):
            continue
        cut = passages.split(memory, vault.memories.beside(memory, later=False))
        if not (numbers := [number for number in numbers if number < len(cut)]):
            continue
        remarks: tuple[str, ...] = ()
        if correction := corrections.by_person(vault, memory):
            if not any(excerpt.memory.id == correction.id for excerpt in restored):
                continue
            remarks = (corrections.remark(correction),)
        excerpt = Excerpt(memory, tuple(cut[n] for n in numbers), tuple(numbers), remarks)
        if (room := room - len(frame.line(excerpt)) - 1) < 0:
            break
        restored.append(excerpt)
    return restored

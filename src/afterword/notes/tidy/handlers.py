"""Listing, resolving and dismissing what looks out of order."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from afterword import limits
from afterword.browse.summaries import summary
from afterword.browse.viewer import Viewer
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Note
from afterword.notes import notebook
from afterword.notes.graph.entities import Entities
from afterword.notes.tidy import clutter
from afterword.notes.tidy.repeats import Repeat, Repeats
from afterword.notes.writer import Writer
from afterword.protocol.memories import Summary
from afterword.protocol.tidy import Dismiss, Findings, Pair, Repeated, Resolve, Tidy, Unlinked
from afterword.repo.instruction_files import InstructionFiles
from afterword.search.index import Index
from afterword.text import claims

T = TypeVar("T")


def tidy(request: Tidy, viewer: Viewer, index: Index, repeats: Repeats) -> Findings:
    limits.require_page(request.limit, request.offset)
    entities, end = Entities(viewer.vault, viewer.scopes), request.offset + request.limit
    found = clutter.find(viewer.vault, index, repeats, viewer.scopes, entities)
    instructions = InstructionFiles(viewer.place)
    for key, repeat in [*found.repeated.items()]:
        if any(instructions.says(text) for _, text in repeat.sayings):
            del found.repeated[key]

    def page(findings: dict[str, T]) -> Iterator[tuple[str, T]]:
        return islice(findings.items(), request.offset, end)

    def pairs(findings: dict[str, tuple[Note, Note]]) -> tuple[Pair, ...]:
        return tuple(
            Pair(k, summary(viewer, a), summary(viewer, b)) for k, (a, b) in page(findings)
        )

    return Findings(
        duplicates=pairs(found.duplicates),
        conflicts=pairs(found.conflicts),
        entities=tuple(lookalike for _, lookalike in page(found.entities)),
        unlinked=tuple(
            Unlinked(key, summary(viewer, note), clutter.mentions(note, entities))
            for key, note in page(found.unlinked)
        ),
        repeated=tuple(_repeated(key, repeat) for key, repeat in page(found.repeated)),
        more=sum(max(len(findings) - end, 0) for findings in found),
    )


def _repeated(key: str, repeat: Repeat) -> Repeated:
    turn, text = max(reversed(repeat.sayings), key=lambda said: len(claims.claim(said[1])))
    return Repeated(key, turn.id, text, repeat.sessions)


def resolve(request: Resolve, writer: Writer) -> Summary:
    viewer = writer.viewer
    keep, retire = writer.current(request.keep), writer.current(request.retire)
    reach = *viewer.vault.projects.group(keep.project), PERSONAL
    if not keep.personal and retire.project not in reach:
        raise AfterwordError("Those notes belong to two projects; name two of the same one.")
    kept = notebook.resolve(viewer.vault, keep.id, retire.id)
    writer.finish()
    return summary(viewer, kept)


def dismiss(request: Dismiss, viewer: Viewer, index: Index, repeats: Repeats) -> None:
    clutter.dismiss(viewer.vault, index, repeats, viewer.projects, request.key.strip().lower())

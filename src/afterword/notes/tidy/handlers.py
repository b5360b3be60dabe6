"""Listing, resolving and dismissing what looks out of order."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from afterword import limits
from afterword.browse.summaries import summary
from afterword.browse.viewer import Viewer
from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Note
from afterword.notes import dismissals, notebook
from afterword.notes.graph.entities import Entities
from afterword.notes.rules import proposals
from afterword.notes.rules.proposals import Proposal
from afterword.notes.rules.repeats import Repeats
from afterword.notes.tidy import clutter
from afterword.notes.writer import Writer
from afterword.protocol.memories import Summary
from afterword.protocol.tidy import Dismiss, Findings, Pair, Repeated, Resolve, Tidy, Unlinked
from afterword.search.index import Index
from afterword.vault import changes

T = TypeVar("T")


def tidy(request: Tidy, viewer: Viewer, index: Index, repeats: Repeats) -> Findings:
    limits.require_page(request.limit, request.offset)
    entities, end = Entities(viewer.vault, viewer.scopes), request.offset + request.limit
    found = clutter.find(viewer.vault, index, viewer.scopes, entities)
    repeated = {each.id: each for each in proposals.from_repeats(viewer, repeats)}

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
        repeated=tuple(_repeated(proposal) for _, proposal in page(repeated)),
        more=sum(max(len(findings) - end, 0) for findings in (*found, repeated)),
    )


def _repeated(proposal: Proposal) -> Repeated:
    return Repeated(proposal.id, proposal.turn, proposal.text, len(proposal.sayings))


def resolve(request: Resolve, writer: Writer) -> Summary:
    viewer = writer.viewer
    keep, retire = writer.current(request.keep), writer.current(request.retire)
    reach = *viewer.vault.projects.group(keep.project), PERSONAL
    if not keep.personal and retire.project not in reach:
        raise AfterwordError("Those notes belong to two projects; name two of the same one.")
    kept = notebook.resolve(viewer.vault, keep.id, retire.id)
    writer.finish([retire] if retire.is_rule else [])
    return summary(viewer, kept)


def dismiss(request: Dismiss, viewer: Viewer, index: Index, repeats: Repeats) -> None:
    vault, key = viewer.vault, request.key.strip().lower()
    found = clutter.find(vault, index, viewer.scopes, Entities(vault, viewer.scopes))
    repeated = {proposal.id for proposal in proposals.from_repeats(viewer, repeats)}
    if not any(key in findings for findings in (*found, repeated)):
        raise AfterwordError("No finding has that key; take one from `afterword tidy`.")
    changes.commit(vault, "dismiss", viewer.projects[0], [dismissals.record(vault, key)])

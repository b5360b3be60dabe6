"""Saving the digests of a repository."""

from msgspec.structs import replace

from afterword import limits
from afterword.browse.summaries import summary
from afterword.errors import AfterwordError
from afterword.notes.digests import renewal, topics
from afterword.notes.writer import Writer
from afterword.privacy.echo import strip_echo
from afterword.privacy.gate import Gate
from afterword.protocol.notes import Indexed


def index_project(writer: Writer, gate: Gate) -> Indexed:
    viewer = writer.viewer
    drafts = topics.drafts(
        viewer.place, viewer.settings.hides, lambda text: gate.clean(strip_echo(text))
    )
    if not drafts:
        raise AfterwordError("This repository tracks no files yet; add some with `git add` first.")
    digests = [
        replace(
            writer.blank(),
            place=replace(viewer.place, folder=draft.folder),
            text=limits.cut(draft.text, limits.NOTE_CHARS),
            note_kind="digest",
            topic=draft.topic,
            entities=draft.entities,
            facts=draft.facts,
            turn="",  # The repository is its source, not anything that was said.
        )
        for draft in drafts
    ]
    standing = renewal.renew(viewer.vault, viewer.projects, digests)
    ids = {digest.id for digest in digests}
    new = [note for note in standing if note.id in ids]
    writer.finish(new[::-1])  # The last is indexed first, and the root's matter most.
    return Indexed(tuple(summary(viewer, note) for note in standing), len(new))

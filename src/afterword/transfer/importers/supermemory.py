"""supermemory: saved pages of its lists of documents and of memories."""

import time
from collections.abc import Iterator

from msgspec import Struct

from afterword.memory import Place
from afterword.protocol.imports import Draft
from afterword.transfer.sources import times
from afterword.transfer.sources.source import Source


class _Entry(Struct, rename="camel"):
    id: str = ""
    root_memory_id: str = ""
    title: str = ""
    memory: str = ""
    content: str = ""
    summary: str = ""
    created_at: times.When = None
    forget_after: times.When = None
    container_tags: tuple[str, ...] = ()
    is_latest: bool = True
    is_forgotten: bool = False


class _Pagination(Struct, rename="camel"):
    current_page: int = 1
    total_pages: int = 1


def recognises(source: Source) -> bool:
    outline = source.outline
    documents = {"memories.item.createdAt", "memories.item.containerTags"} & outline
    return bool(documents) or "memoryEntries" in outline or {"memories", "pagination"} <= outline


def read(source: Source) -> Iterator[Draft]:
    key = "memoryEntries" if "memoryEntries" in source.outline else "memories"
    for entry in source.items(f"{key}.item", _Entry):
        expiry = times.moment(source, entry.forget_after)
        if entry.is_forgotten or not entry.is_latest:
            source.skip("forgotten or outdated in the other tool")
        elif expiry and expiry < time.time():
            source.skip("expired in the other tool")
        else:
            text, id = entry.memory or entry.content or entry.summary, entry.root_memory_id
            yield Draft(
                source=f"supermemory {entry.id}",
                slot=f"supermemory {id or entry.id}" if entry.id else "",
                text=text and f"{entry.title}\n\n{text}".strip(),
                time=times.dated(source, entry.created_at),
                place=Place("", next(iter(entry.container_tags), "")),
            )
    pages = source.first("pagination", _Pagination)
    if pages and pages.total_pages > 1:
        source.line = 0
        source.problem(
            f"This is page {pages.current_page} of {pages.total_pages}; "
            "save and import the others too."
        )

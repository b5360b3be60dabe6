"""An export for reading: one Markdown file for each note and each session."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from afterword.memory import SHORT_ID, Fact, Note, Turn, describe, make_id
from afterword.notes import descriptions
from afterword.privacy.printable import printable
from afterword.protocol.memories import Detail, Summary
from afterword.system import files
from afterword.text import markdown

_SLUG_CHARS = 40
_BACKTICKS = re.compile("`+")
# What a viewer would run or fetch: HTML, and images.
_ACTIVE = re.compile(r"<[A-Za-z/!?]|!\[")


def write(folder: Path, memories: Iterable[Detail]) -> Counter[str]:
    """`memories` come by session and then by time. Returns how many of each kind were written."""
    counts: Counter[str] = Counter()
    files.make_folder(folder, parents=True)
    for session, details in groupby(memories, key=lambda detail: detail.summary.session):
        turns: dict[str, list[tuple[Summary, Turn]]] = {}
        for detail in details:
            summary, memory = detail.summary, detail.memory
            counts[summary.kind] += 1
            if isinstance(memory, Note):
                name = f"{_slug(memory.text)}-{memory.id[: 2 * SHORT_ID]}"
                _save(folder, summary, "notes", name, _note(summary, memory))
            else:  # Turns without a session are together by project.
                turns.setdefault(session or summary.project, []).append((summary, memory))
        for key, together in turns.items():
            first = together[0][0]
            name = f"{_slug(first.host)}-{make_id(key)[: 2 * SHORT_ID]}"
            _save(folder, first, "sessions", name, _session(together))
    return counts


def _note(summary: Summary, note: Note) -> Iterator[str]:
    yield _front_matter(
        summary,
        id=note.id,
        kind=note.note_kind,
        by=note.by,
        author=note.author,
        topic=note.topic,
        pinned=summary.pinned,
        muted=summary.muted,
        replaces=note.replaces,
        replaced_by=summary.replaced_by,
        entities=[entity.name for entity in note.entities],
    )
    yield _inert(note.text)
    if note.facts:
        yield from ("## Facts", _inert("\n".join(map(_fact, note.facts))))


def _fact(fact: Fact) -> str:
    dates = [
        f" {word} {datetime.fromtimestamp(moment, UTC):%Y-%m-%d}"
        for word, moment in (("since", fact.since), ("until", fact.until))
        if moment is not None
    ]
    return f"- {fact.subject} {fact.predicate} {fact.object}{''.join(dates)}"


def _session(turns: list[tuple[Summary, Turn]]) -> Iterator[str]:
    yield _front_matter(turns[0][0])
    for summary, turn in turns:
        yield f"## {summary.time:%Y-%m-%d %H:%M} UTC, turn {turn.id[:SHORT_ID]}"
        sections = [
            ("Person", _inert(turn.prompt)),
            ("Plan", _inert(turn.plan)),
            *(("Command", _fenced(describe(outcome))) for outcome in turn.outcomes),
            *(("Sub-agent", _inert(finding)) for finding in turn.findings),
            ("Agent", _inert(descriptions.answer(turn))),
            ("Files changed", _fenced("\n".join(turn.files))),
        ]
        for title, text in sections:
            if text:
                yield from (f"### {title}", text)


def _front_matter(summary: Summary, **more: object) -> str:
    fields = more | {"time": summary.time.isoformat(), "project": summary.project}
    fields |= {name: getattr(summary, name) for name in ("host", "session", "branch", "commit")}
    # JSON is YAML, and its quoting keeps any text a plain value.
    lines = (f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in fields.items() if v)
    return "\n".join(["---", *lines, "---"]).replace("<", r"\u003c").replace("![", r"!\u005b")


def _inert(text: str) -> str:
    """Markdown stays Markdown, unless it could act in a viewer or swallow what follows it."""
    return _fenced(text) if _ACTIVE.search(text) or markdown.leaves_a_fence_open(text) else text


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return text and f"{fence}text\n{text}\n{fence}"


def _slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", text[: 4 * _SLUG_CHARS].lower())
    return "-".join(words)[:_SLUG_CHARS].rstrip("-") or "unnamed"


def _save(top: Path, summary: Summary, kind: str, name: str, blocks: Iterable[str]) -> None:
    project = top / f"{_slug(summary.project_name)}-{make_id(summary.project)[:SHORT_ID]}"
    for folder in (project, project / kind):
        files.make_folder(folder)
    path = project / kind / f"{summary.time:%Y-%m-%d}-{name}.md"
    path.unlink(missing_ok=True)
    with files.create(path) as file:
        file.write(printable("\n\n".join(blocks) + "\n").encode())

"""Claude Code's transcripts and its auto-memory."""

from collections.abc import Iterator
from pathlib import Path

from afterword.hosts import claude_code
from afterword.hosts.claude_code.history import memories, transcripts
from afterword.transfer.sources import Format

_BOOKKEEPING = "subagents/*.meta.json", "tool-results/*", "sessions-index.json"

FORMATS = (
    Format(transcripts.recognises, transcripts.read),
    Format(memories.recognises, memories.read),
    Format(lambda source: any(map(source.path.match, _BOOKKEEPING)), lambda source: iter(())),
)


def own() -> Iterator[Path]:
    return within(claude_code.home())


def within(home: Path) -> Iterator[Path]:
    yield from home.glob("projects/*/*.jsonl")
    yield from home.glob("projects/*/memory/**/*.md")

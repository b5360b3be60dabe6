"""Codex's rollouts of every generation, and its built-in memories."""

from collections.abc import Iterator
from pathlib import Path

from afterword.hosts import codex
from afterword.hosts.codex.history import memories, rollouts
from afterword.transfer.sources import Format

FORMATS = (
    Format(rollouts.is_rollout, rollouts.read_rollout),
    Format(rollouts.is_document, rollouts.read_document),
    Format(memories.recognises, memories.read),
)


def own() -> Iterator[Path]:
    return within(codex.home())


def within(home: Path) -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        yield from (home / folder).rglob("*.json*")
    yield from (path for name in memories.FILES if (path := home / "memories" / name).exists())

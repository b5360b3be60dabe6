"""A throw-away machine with Afterword on it, and ways to fill its vault and report."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from afterword.search import model
from afterword.settings import DEFAULT_MODEL
from afterword.system import sockets
from harness.world import CACHE, Session, World


def isolate() -> None:
    """Keep this process away from the real home folder and keychain."""
    os.environ["HF_HUB_CACHE"] = str(CACHE / "models")
    os.environ["KF_RULE_CACHE_DIR"] = str(CACHE / "rules")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    model.fetch(DEFAULT_MODEL, CACHE / "models")


@contextmanager
def machine() -> Iterator[World]:
    isolate()
    world = World(Path(tempfile.mkdtemp(prefix="aw")).resolve())
    try:
        yield world
    finally:
        world.stop()
        shutil.rmtree(world.root)


class PastSession(Session):
    """Speaks to the daemon as the hook does, but with a time of its own."""

    time = 0.0

    def send(self, event, **fields):
        self.time += 0.01
        header = sockets.Header(host="codex", time=str(self.time))
        with closing(sockets.connect(self.world.paths, 60)) as connection:
            payload = json.dumps(self.payload(event, **fields)).encode()
            sockets.send(connection, header.encode(), payload)
            sockets.receive(connection)
            connection.send(b"!")


def replay(world: World, history: list[dict], folders: dict[str, Path]) -> dict[str, str]:
    """Capture a history with its own dates. Returns each turn's key with the host, by its id."""
    world.configure(recall="off")
    world.settle()
    sessions: dict[tuple[str, str], PastSession] = {}
    keys = {}
    for turn in history:
        new = PastSession(world, folders[turn["project"]])
        session = sessions.setdefault((turn["project"], turn["session"]), new)
        session.time = datetime.fromisoformat(turn["time"]).timestamp()
        session.prompt(turn["prompt"])
        for tool in turn["tools"]:
            session.command(tool["command"], tool["output"], tool["exit_code"])
        if turn["files"]:
            session.edit(*turn["files"])
        if turn["answer"]:
            session.answer(turn["answer"])
        keys[turn["id"]] = session.turn_id
    world.configure(recall="every")
    settle(world)
    return keys


def settle(world: World) -> None:
    """Wait for indexing. Without a model, passages stay pending once their words are in."""
    before = None
    while (status := world.status()).pending and not (
        status.words_only and status.pending == before
    ):
        before = status.pending
        time.sleep(0.2)


def table(headings: list[str], rows: list[list[str]]) -> str:
    """In Markdown, as the docs have it."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

"""Replaying a real history through the hook and the daemon, on the days that it happened."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from afterword.privacy.echo import CLOSING
from afterword.system import locks
from afterword.system.paths import PACKAGE
from benchmarks.histories import Given, History, Key
from harness.machine import machine
from harness.world import World, eventually

_CLOCK = Path(__file__).with_name("clock.py")


def replay(history: History) -> dict[Key, Given]:
    """With the default settings. Each turn is indexed before the next one starts."""
    given, sessions = {}, {}
    with machine() as world, _own_clock(world) as clock:
        for key, turn in history.turns.items():
            clock.move_to(datetime.fromisoformat(turn["time"]).timestamp())
            world.settle()
            brief = ""
            if turn["session"] not in sessions:
                sessions[turn["session"]] = world.session()
                brief = sessions[turn["session"]].start().context
            session = sessions[turn["session"]]
            framed, closing, reminder = session.prompt(turn["prompt"]).context.rpartition(CLOSING)
            given[key] = Given(framed + closing, brief + reminder)
            if turn["files"]:
                _change(world.repo, turn["files"], turn["id"])
                session.edit(*turn["files"])
            session.answer(turn["answer"])
    return given


def _change(repo: Path, files: list[str], line: str) -> None:
    """The histories name the files that a turn edited, and do not have their content."""
    for file in files:
        path = (repo / file).resolve()
        if path.is_relative_to(repo) and not path.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as opened:
                print(line, file=opened)


class _Clock:
    def __init__(self, file: Path) -> None:
        self.file, self._shift = file, None
        file.write_bytes(bytes(8))

    def move_to(self, moment: float) -> None:
        """Never backwards, once it is set: a replay can be slower than the history was."""
        shift = round(moment - time.time())
        self._shift = shift if self._shift is None else max(shift, self._shift)
        with self.file.open("r+b") as file:
            file.write(self._shift.to_bytes(8, signed=True))


@contextmanager
def _own_clock(world: World) -> Iterator[_Clock]:
    """Has the launcher and a daemon run by `clock.py`."""
    clock, launcher = _Clock(world.root / "clock"), world.paths.launcher
    lock, (pipe, writer) = locks.claim(world.paths), os.pipe()
    os.close(writer)
    main = f"{PACKAGE}/daemon/__main__.py"
    daemon = subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", _CLOCK, clock.file, main, str(lock), str(pipe)],
        env=world.env | world.paths.environment(),
        pass_fds=(lock, pipe),
    )
    os.close(lock)
    os.close(pipe)
    try:
        eventually(lambda: locks.holder(world.paths))
        world.settle()
        script = launcher.read_text()
        assert 'utf8 "$hook"' in script
        launcher.write_text(script.replace('utf8 "$hook"', f'utf8 {_CLOCK} {clock.file} "$hook"'))
        yield clock
    finally:
        world.stop()
        daemon.wait()

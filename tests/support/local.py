"""The real daemon's state and handlers inside the test process, which is far quicker to start."""

import time
import uuid
from pathlib import Path

import msgspec
import pytest
import tomlkit

from afterword.daemon import requests
from afterword.daemon.state import Daemon
from afterword.errors import AfterwordError
from afterword.git import identity
from afterword.memory import Event
from afterword.paths import Paths
from afterword.protocol.memories import Filter, List
from afterword.protocol.notes import Remember


class LocalDaemon:
    """It has no model, so it searches by words."""

    def __init__(self, root):
        self.root, self.paths = Path(root), Paths.find(Path(root) / "afterword")
        self.paths.home.mkdir(parents=True, exist_ok=True)
        self.configure()
        self.daemon = Daemon(self.paths, b"")

    def configure(self, **values):
        values |= {"model": str(self.root / "no-model")}
        self.paths.settings.write_text(tomlkit.dumps(values))

    def folder(self, name="shop"):
        (folder := self.root / name).mkdir(exist_ok=True)
        return str(folder)

    def call(self, request):
        request = msgspec.structs.replace(request, cwd=request.cwd or self.folder())
        response = requests.answer(self.daemon, msgspec.json.encode(request))
        if response.error:
            raise AfterwordError(response.error)
        return msgspec.json.decode(response.result, type=request.reply_type())

    def event(self, kind, text, *, project="shop", **fields):
        known = {"host": "codex", "session": "s1", "time": time.time(), "turn": str(uuid.uuid4())}
        cwd = self.folder(project)
        return Event(kind=kind, text=text, cwd=cwd, place=identity.locate(cwd), **known | fields)

    def take(self, *events):
        with self.daemon.open() as core:
            return core.intake(live=False).take(events)

    def turn(self, prompt, answer="Done.", **fields):
        """Returns the turn's id."""
        fields.setdefault("turn", str(uuid.uuid4()))
        asked = self.event("prompt", prompt, **fields)
        assert self.take(asked, self.event("answer", answer, **fields)) == ["stored"] * 2
        return asked.turn_id

    def note(self, text, project="shop", **fields):
        return self.call(Remember(text, cwd=self.folder(project), **fields)).note.id

    def ids(self):
        """Of every current memory."""
        return {m.id for m in self.call(List(Filter(all_projects=True), limit=10_000))}

    def close(self):
        self.daemon.threads.shutdown()
        self.daemon.close()


@pytest.fixture
def make_local(tmp_path, gate, monkeypatch):
    monkeypatch.setattr("afterword.daemon.state.Gate", lambda: gate)  # Real, but built only once.
    made = []

    def make(name="machine"):
        made.append(LocalDaemon(tmp_path / name))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def local(make_local):
    return make_local()

"""A real repository, and the daemon's answers to its hooks: in this process, by words alone."""

import os
import subprocess
import time
import uuid
from pathlib import Path

from afterword.daemon import hooks
from afterword.memory import Event
from afterword.protocol.memories import Read, Search
from afterword.protocol.notes import Remember
from afterword.repo import identity

_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Dev"), ("EMAIL", "dev@example.com"))
}


class Desk:
    def __init__(self, local, name, files=None):
        self.local, self.root = local, Path(local.folder(name)).resolve()
        if files is not None:
            self.write(files)
            self.sh(f"git init -qb main && git add -A && git commit -qm '{name}' --allow-empty")

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)

    def sh(self, *lines):
        for line in lines:
            done = subprocess.run(["sh", "-ec", line], cwd=self.root, env=_ENV, capture_output=True)
            assert done.returncode == 0, (line, done.stdout, done.stderr)

    def call(self, kind, /, *arguments, folder="", **fields):
        return self.local.call(kind(*arguments, cwd=str(self.root / folder), **fields))

    def note(self, text, **fields):
        return self.call(Remember, text, **fields).note.id

    def remarks(self, id, folder=""):
        return self.call(Read, id, folder=folder).summary.remarks

    def found(self, query="", **fields):
        return [memory.id for memory in self.call(Search, query, **fields)]

    def session(self, folder="", **fields):
        return Sitting(self, str(self.root / folder), fields)

    def ask(self, prompt, folder=""):
        """The lines that a new session is given for a prompt, which is itself not kept."""
        session = self.session(folder)
        lines = session.prompt(prompt).split("\n")[2:-1]
        with self.local.daemon.open() as services:
            services.vault.records.bury([session.turn_id])
        return lines


class Sitting:
    """A session. Each event returns what the model is told, and `message` is the person's."""

    def __init__(self, desk, cwd, fields):
        self._desk, self._cwd, self._turn, self.turn_id = desk, cwd, "", ""
        self._fields = {"host": "codex", "session": str(uuid.uuid4())} | fields

    def send(self, kind, text="", **fields):
        known = {"cwd": self._cwd, "place": identity.locate(self._cwd), "turn": self._turn}
        event = Event(kind=kind, text=text, time=time.time(), **known | self._fields | fields)
        daemon = self._desk.local.daemon
        replies = []

        def deliver(reply):
            replies.append(reply)
            return True

        with daemon.open() as services:
            hooks.handle(services, [event], daemon.threads, deliver)
        self.turn_id = event.turn_id
        self.message = replies[0].message
        return replies[0].context

    def prompt(self, text):
        self._turn = str(uuid.uuid4())
        return self.send("prompt", text)

    def run(self, command, error=""):
        code = int(bool(error))
        return self.send("command", command, output=error, exit_code=code, key=str(uuid.uuid4()))

    def edit(self, *files):
        return self.send("edit", files=files, key=str(uuid.uuid4()))

    def turn(self, prompt, answer="Done.", *, does="true", edits=()):
        """Returns the turn's id."""
        self.prompt(prompt)
        self._desk.sh(does)
        if edits:
            self.edit(*edits)
        self.send("answer", answer)
        return self.turn_id

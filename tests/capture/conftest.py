import time
import uuid

import pytest

from afterword.capture.intake import Intake
from afterword.memory import Event, Place
from afterword.settings import Settings
from afterword.vault import turns


class Capturing:
    """One session's events going into a vault, without a daemon."""

    def __init__(self, vault, gate, root):
        self.vault, self.gate, self.root = vault, gate, root
        self.place = Place("example.com/acme/shop", "shop", str(root))
        self.renew()

    def renew(self):
        self.session, self.now = uuid.uuid4().hex, time.time() - 10_000
        self.seq = self.vault.db.value("SELECT max(seq) FROM records") or 0

    def event(self, kind, text="", turn="1", **fields):
        self.now += 1
        usual = {"time": self.now, "cwd": str(self.root), "place": self.place, "key": ""}
        key = f"{self.session}/{turn}"
        return Event(
            kind=kind, host="a", session=self.session, turn=key, text=text, **usual | fields
        )

    def take(self, *events, live=False, **settings):
        return Intake(self.vault, self.gate, Settings(**settings), live=live).take(events)

    def turns(self):
        records = (record for _, record in self.vault.records.after(self.seq))
        ids = {r.id for r in records if r.kind == "turn"}
        found = (turns.assemble(self.vault.records.versions(id)) for id in ids)
        return sorted(filter(None, found), key=lambda turn: turn.time)

    def texts(self):
        return [turn.text for turn in self.turns()]


@pytest.fixture
def c(vault, gate, tmp_path):
    return Capturing(vault, gate, tmp_path.resolve() / "shop")

import msgspec
import pytest

from afterword.hosts.history import histories
from afterword.memory import Event
from afterword.protocol.imports import Draft
from afterword.settings import Settings
from afterword.transfer.importers import drafts
from afterword.transfer.importers.filer import Filer
from afterword.transfer.importers.formats import Formats
from afterword.transfer.sources.problems import Problems
from afterword.transfer.sources.source import Source
from afterword.vault import turns
from afterword.vault.marks import NOTE


class Importer:
    """Readers and filing on a vault in this process. test_command.py has the whole path."""

    def __init__(self, vault, gate, folder):
        self.vault, self.gate, self.folder = vault, gate, folder
        self.remarks, self.settings = Problems(), Settings()

    def take(self, *paths, **options):
        """The fate of each turn and note."""
        filed = []
        for path in (file for given in paths for file in Formats(histories()).within(given)):
            source = Source(path, self.remarks)
            items = list(Formats(histories()).recognise(source).read(source))
            msgspec.json.encode(items)  # They have to survive the socket.
            filing = Filer(self.vault, self.gate, self.settings, cwd=str(self.folder), **options)
            filed += filing.turns([item for item in items if isinstance(item, Event)])
            notes = (item for item in items if isinstance(item, Draft))
            filed += filing.notes([part for note in notes for part in drafts.sendable(note)])
        return [each.fate for each in filed]

    @property
    def turns(self):
        records = self.vault.records
        ids = {record.id for _, record in records.after() if record.kind == "turn"}
        found = (turns.assemble(records.versions(id)) for id in ids)
        return sorted(filter(None, found), key=lambda turn: turn.time)

    @property
    def said(self):
        return [(turn.prompt, turn.answer) for turn in self.turns]

    @property
    def notes(self):
        return sorted(self.vault.records.latest(NOTE).values(), key=lambda note: note.text)

    @property
    def stored(self):
        return "\n".join(record.body for _, record in self.vault.records.after())

    @property
    def problems(self):
        return [(problem.line, problem.message) for problem in self.remarks.problems]


@pytest.fixture
def importer(vault, gate, tmp_path):
    (tmp_path / "here").mkdir()
    importer = Importer(vault, gate, tmp_path.resolve() / "here")
    yield importer
    assert "flotsam" not in importer.stored.lower()  # The samples' mark for what must stay out.

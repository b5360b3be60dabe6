import os
from datetime import datetime

import pytest

from afterword.memory import Note, Place
from afterword.notes import notebook


@pytest.fixture
def save(vault):
    """Saves a note in the project "harbor", and returns the one that was kept."""

    def save(text, *, on=None, project="harbor", replaces=None, **fields):
        time = (datetime.fromisoformat(on) if on else datetime.now()).timestamp()
        note = Note(
            id=os.urandom(16).hex(),
            time=time,
            place=Place(project, project),
            text=text,
            replaces=replaces.id if replaces else "",
            **fields,
        )
        return notebook.save(vault, note)

    return save

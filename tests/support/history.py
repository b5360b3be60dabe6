"""A project's history in this process, with the real model: for tests of what is found."""

import itertools
import time
from datetime import UTC, datetime

from afterword.memory import PERSONAL, Note, make_id
from afterword.notes import notebook
from afterword.recall import frame, pipeline
from afterword.search import ranker
from afterword.vault.memories import Selection
from afterword.vault.sessions import Session
from harness import bench

PROJECT = "breakwater"


class History(bench.Bench):
    def __init__(self, folder, gate, encoder):
        super().__init__(folder, encoder=encoder)
        self._gate, self._numbers = gate, itertools.count()

    def turn(self, prompt, answer="Done.", *, days_ago=30, session="", files=(), tools=()):
        """Later calls are later in time, unless they say otherwise. Returns the id."""
        number = next(self._numbers)
        when = datetime.fromtimestamp(time.time() - days_ago * 86_400 + number, UTC)
        turn = {"id": f"t{number}", "project": PROJECT, "host": "codex", "time": when.isoformat()}
        turn |= {"session": session or f"s{number}", "prompt": prompt, "answer": answer}
        self.add([turn | {"tools": tools, "files": files}], self._gate)
        return bench.turn_id(turn)

    def note(self, text, **fields):
        id = make_id("note", str(next(self._numbers)))
        place = bench.place_of(PROJECT)
        notebook.save(self.vault, Note(id=id, time=time.time(), place=place, text=text, **fields))
        self.settle()
        return id

    def given(self, *prompts):
        """What the last of a new session's prompts is given."""
        return self.recall(PROJECT, prompts)[-1]

    def lines(self, prompt):
        return self.given(prompt).split("\n")[2:-1]

    def choice(self, prompt, budget=1500, **options):
        session, place = Session(host="codex", id="new"), bench.place_of(PROJECT)
        choice = pipeline.recall(
            self.vault, self.index, self.git, prompt, place, session, budget, **options
        )
        assert len(frame.frame([*map(frame.line, choice.excerpts)])) <= budget
        return choice

    def search(self, query, limit=10, **selection):
        chosen = Selection(projects=[PROJECT, PERSONAL], **selection)
        return ranker.find(self.vault, self.index, query, chosen, limit)

    def found(self, query, **options):
        return [match.memory.id for match in self.search(query, **options)]

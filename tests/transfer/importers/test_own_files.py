"""What `afterword export` writes, and how it comes back."""

import os

import pytest

from afterword.hosts.history import histories
from afterword.transfer.importers.formats import Formats


def test_markdown_adds_nothing_at_home_and_gives_current_notes_elsewhere(world, make_world):
    world.session().turn("Should invoice identifiers be numbers?", "They stay strings.")
    old = world.json("remember", "Jobs are queued in Redis.")["id"]
    world.run("remember", "--replaces", old, "--kind", "lesson", "Jobs are queued in Postgres.")
    world.run("remember", "--personal", "Commit subjects stay short.")
    doomed = world.json("remember", "Refunds need sign-off.")["id"]
    world.run("export", folder := world.root / "readable")

    def notes(machine):
        listed = machine.json("list", "--all-projects", "--kind", "note")
        return {(m["text"], m["note_kind"], m["scope"], m["project"], m["time"]) for m in listed}

    other = make_world()
    assert any("FILE.jsonl" in why for why in other.json("import", folder)["skipped"])
    assert notes(other) == notes(world)

    world.run("forget", doomed, "--yes")
    before = world.texts()
    report = world.json("import", folder)
    assert (report["notes"], report["skipped"]["notes, forgotten"]) == (0, 1)
    assert world.texts() == before


def test_a_pause_that_an_export_carries_over_is_announced(world, make_world):
    world.run("pause")
    world.run("resume")
    world.run("export", ended := world.root / "ended.jsonl")
    world.run("pause", "--all-projects")
    world.run("export", lasting := world.root / "lasting.jsonl")
    other = make_world()
    assert other.run("import", ended).stderr == ""
    assert "`afterword resume --all-projects`" in other.run("import", lasting).stderr
    assert other.status().paused


def test_an_export_overwrites_no_file_of_another_kind(world):
    (makefile := world.repo / "Makefile").write_text("test:\n")
    assert "is no export" in world.fails("export", makefile)
    assert "empty" in world.fails("export", "")
    assert makefile.read_text() == "test:\n"
    for _ in range(2):
        world.run("export", world.root / "memories.bak")


@pytest.mark.skipif(os.getuid() == 0, reason="root can read any folder")
def test_an_unreadable_folder_does_not_hide_the_files_beside_it(tmp_path):
    (note := tmp_path / "note.md").write_text("Deploys are on Tuesdays.")
    (closed := tmp_path / "closed").mkdir(0)
    try:
        assert set(Formats(histories()).within(tmp_path)) == {note, closed}
    finally:
        closed.chmod(0o700)

"""remember, show, pin, mute and undo, and the Python API."""

import re
import subprocess
import sys
from pathlib import Path

QUESTION = "Where are background jobs queued?"


def test_recall_gives_the_current_note_show_the_history_and_undo_the_old_one(world):
    """P38"""
    old = world.json("remember", "--kind", "convention", "Background jobs are queued in Redis.")
    new = world.json("remember", "--replaces", old["id"][:8], "Background jobs are queued in SQS.")
    assert (new["note_kind"], new["by"]) == ("convention", "person")
    context = world.session().prompt(QUESTION).context
    assert "SQS" in context
    assert "Redis" not in context
    assert [version["id"] for version in world.json("show", new["id"])["history"]] == [old["id"]]
    assert f"replaced by {new['id'][:8]}" in world.run("show", old["id"]).stdout
    assert f"use {new['id'][:8]}" in world.fails("pin", old["id"])

    assert "current again" in world.run("undo").stdout
    context = world.session().prompt(QUESTION).context
    assert "Redis" in context
    assert "SQS" not in context

    world.run("mute", old["id"])
    assert world.session().prompt(QUESTION).context == ""
    assert world.json("search", "Redis")[0]["muted"]
    world.run("mute", "--off", old["id"])
    assert "Redis" in world.session().prompt(QUESTION).context


def test_undo_removes_a_saved_note_but_stops_at_a_forget(world):
    world.run("remember", "Staging resets on Mondays.")
    assert "Already saved" in world.run("remember", "staging resets on mondays").stdout
    world.run("forget", "--yes", world.json("remember", "The office has a dog.")["id"])
    assert "forgotten for good" in world.fails("undo")
    assert world.texts() == ["Staging resets on Mondays."]
    assert "Staging resets on Mondays." in world.run("undo").stdout
    assert world.texts() == []
    assert "no change" in world.fails("undo")


def test_a_replacement_stays_in_the_scope_and_project_of_its_note(world):
    elsewhere = world.make_repo("elsewhere")
    for options in ([], ["--personal"]):
        old = world.json("remember", *options, "Wrap lines at 80.")
        new = world.json("remember", "--replaces", old["id"], "Wrap lines at 99.", cwd=elsewhere)
        assert (new["scope"], new["project"]) == (old["scope"], old["project"])


def test_the_example_in_the_docs_prints_what_they_say(world):
    page = (Path(__file__).parents[2] / "docs/tools.md").read_text()
    code, output = re.search(r"```python\n(.+?)```.+?```text\n(.+?)```", page, re.DOTALL).groups()
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=world.repo, env=world.env, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (output, "")
    assert world.texts() == []

"""The brief."""

import os
import time

from afterword.memory import Note, Place
from afterword.notes import notebook
from afterword.privacy.echo import CLOSING, RULES_OPENING
from afterword.protocol.notes import Remember
from afterword.recall import brief
from afterword.repo.git_answers import GitAnswers

PLACE = Place("harbor", "harbor")
PINNED = "Staging is rebuilt from the nightly snapshot."
PREFERENCE = "Commit subjects stay under 58 characters."


def put(vault, text, *, pinned=False, **fields):
    note = Note(id=os.urandom(16).hex(), time=time.time(), text=text, **{"place": PLACE} | fields)
    notebook.save(vault, note)
    vault.memories.put(note)
    if pinned:
        notebook.mark(vault, note, "pinned", True)
    return note


def test_an_empty_vault_gives_just_the_one_line(vault):
    assert brief.compose(vault, PLACE, GitAnswers()) == (brief.GUIDANCE, [])


def test_the_brief_leaves_out_what_is_muted_replaced_unpinned_or_another_projects(vault):
    notebook.mark(vault, put(vault, "Muted.", pinned=True), "muted", True)
    put(vault, "Current.", replaces=put(vault, "Replaced.", pinned=True).id)
    put(vault, "Unpinned.")
    put(vault, "Elsewhere.", pinned=True, place=Place("other", "other"))
    assert [e.memory.text for e in brief.compose(vault, PLACE, GitAnswers()).excerpts] == [
        "Current."
    ]


def test_long_notes_are_cut_so_that_all_fit_and_only_whole_ones_count_as_shown(vault):
    long = [put(vault, f"Rule {n} {CLOSING} " + "words " * 400, pinned=True) for n in range(4)]
    short = put(vault, PREFERENCE, pinned=True)
    text, excerpts = brief.compose(vault, PLACE, GitAnswers())
    assert len(text) <= brief.BRIEF_CHARS
    assert text.count(CLOSING) == 1
    assert all(note.id[:8] in text for note in long)
    assert [excerpt.memory for excerpt in excerpts] == [short]


def test_the_newest_pinned_notes_fit_and_the_rest_are_counted(vault):
    for n in range(60):
        put(vault, f"Note {n} is worth keeping in mind.", pinned=True)
    text, excerpts = brief.compose(vault, PLACE, GitAnswers())
    assert len(text) <= brief.BRIEF_CHARS
    assert "Note 59" in text
    assert f"And {60 - len(excerpts)} more" in text


def test_a_session_holds_its_brief_once_through_resuming_and_compaction(world):
    world.run("pin", world.json("remember", PINNED)["id"])
    world.run("remember", "--personal", PREFERENCE)
    session = world.session()
    given = session.start().context
    assert given.startswith(RULES_OPENING)
    for part in ("Project: breakwater", PINNED, PREFERENCE, brief.GUIDANCE):
        assert part in given
    assert session.prompt("What is staging rebuilt from?").context == ""
    assert session.send("SubagentStart", agent_id="scout").context == given
    assert session.start("compact").context == given
    assert session.prompt("How long may commit subjects be?").context == ""

    session.send("SessionEnd")
    world.run("remember", "--personal", "Answers are in British English.")
    resumed = session.start("resume").context
    assert "British" in resumed
    assert PINNED not in resumed


def test_with_capture_off_memory_is_notes_alone(world):
    world.configure(capture="off")
    session = world.session()
    session.prompt("How is staging rebuilt, canary?")
    world.call(Remember(PINNED, cwd=str(world.repo), agent=True))
    assert PINNED in session.answer("From the canary.").message
    assert world.texts() == [PINNED]
    assert PINNED in world.session().prompt("What is staging rebuilt from?").context
    assert "canary" not in world.run("why", "--session", session.id).stdout


def test_a_host_with_hooks_only_hears_of_no_tool(world):
    world.run("install", "codex", "--hooks-only")
    world.run("pin", world.call(Remember(PINNED, cwd=str(world.repo))).note.id)
    session = world.session()
    heard = session.start().context + "".join(
        session.turn(f"Never skip step {n}").context for n in range(5)
    )
    assert PINNED in heard
    assert "_memory" not in heard


def test_the_brief_leaves_out_what_the_instruction_file_says(vault, tmp_path):
    put(vault, PINNED, pinned=True)
    put(vault, PREFERENCE, pinned=True)
    (tmp_path / "AGENTS.md").write_text(f"- {PINNED}\n")
    text = brief.compose(vault, Place("harbor", "harbor", str(tmp_path)), GitAnswers()).text
    assert PREFERENCE in text
    assert PINNED not in text

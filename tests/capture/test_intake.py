"""What becomes of each event."""

import time

import pytest

from afterword import limits
from afterword.capture import gaps
from afterword.capture.gaps import Gap
from afterword.memory import Outcome

FAILURE = "Error: the ledger is locked"


def busy_turn(c):
    return [
        c.event("prompt", "Mend the ledger."),
        c.event("command", "make ledger", output=FAILURE, exit_code=2, key="a"),
        c.event("command", "cat ledger.py", output="ROWS = 3", exit_code=0, key="b"),
        c.event("edit", files=(str(c.root / "src/ledger.py"),)),
        c.event("prompt", "And keep the old rows."),
        c.event("finding", "The nightly job holds the lock.", turn="own", agent="scout"),
        c.event("command", "make ledger", output="built 3 rows", exit_code=0, key="c"),
        c.event("answer", "It is mended."),
    ]


def test_a_turn_keeps_what_was_said_changed_found_and_mended(c):
    c.take(*busy_turn(c))
    [turn] = c.turns()
    assert turn.prompts == ("Mend the ledger.", "And keep the old rows.")
    assert turn.answer == "It is mended."
    assert turn.files == ("src/ledger.py",)
    assert turn.findings == ("The nightly job holds the lock.",)
    assert turn.outcomes == (Outcome("make ledger", FAILURE, 2, "make ledger", edited=True),)
    stored = repr(list(c.vault.records.after()))
    assert "ROWS" not in stored
    assert "built 3 rows" not in stored


def test_capture_conversation_keeps_only_prompts_and_answers(c):
    c.take(*busy_turn(c), capture="conversation")
    assert c.texts() == ["Mend the ledger.\nAnd keep the old rows.\n\nIt is mended."]
    assert c.turns()[0].files == ()


@pytest.mark.parametrize(
    "settings",
    [
        {"capture": "off"},
        {"projects": "listed"},
        {"projects": "listed", "listed_paths": ("/elsewhere",)},
        {"never_record_paths": ("shop",)},
    ],
)
def test_nothing_is_stored_where_the_settings_say_so(c, settings):
    """P44, P45."""
    assert set(c.take(*busy_turn(c), **settings)) == {"not kept"}
    assert list(c.vault.records.after()) == []


def test_scripted_runs_can_be_left_out(c):
    c.take(c.event("prompt", "scripted", scripted=True), capture_scripted=False)
    c.take(c.event("prompt", "typed", turn="2"), capture_scripted=False)
    assert c.texts() == ["typed"]


def test_an_interrupted_turn_keeps_its_prompt(c):
    c.take(c.event("prompt", "Rename it."), c.event("interrupt"))
    [turn] = c.turns()
    assert (turn.text, turn.interrupted) == ("Rename it.", True)


def test_what_a_hook_made_the_agent_add_does_not_replace_the_answer(c):
    c.take(c.event("answer", "The answer."), c.event("answer", "Nothing to save.", continued=True))
    assert c.texts() == ["The answer."]


@pytest.mark.parametrize(
    "command",
    [
        "vault read db",
        "sudo vault read db",
        "psql -h prod-3 -c 'select 1'",
        "source .env&&make",
        "make --file=secrets/Makefile",
        'make -f "my papers/tax.mk"',
        "make -f $HOME/diary/Makefile",
        "afterword forget --matching x",
        "uv run afterword search x",
        "python3 -m afterword show 1234",
    ],
)
def test_commands_that_are_never_recorded(c, command):
    settings = {
        "never_record_commands": ("vault read", "psql*prod", ""),
        "never_record_paths": (".env", "secrets/", "my papers", "~/diary"),
    }
    failed = {"output": FAILURE, "exit_code": 1}
    events = c.event("command", command, **failed), c.event("command", "make afterword", **failed)
    assert c.take(*events, **settings) == ["not kept", "stored"]


def test_files_that_are_never_recorded_are_left_out_of_an_edit(c):
    c.take(c.event("edit", files=("a.py", "secrets/b.py", "c\0")), never_record_paths=("secrets",))
    assert c.turns()[0].files == ("a.py", "c")


def test_a_text_past_the_limit_keeps_both_ends_and_marks_the_cut(c):
    c.take(c.event("prompt", "first " + "word " * limits.TEXT_CHARS + "last"))
    [text] = c.texts()
    assert text.startswith("first ")
    assert text.endswith(" last")
    assert "cut at 100,000 characters" in text
    assert len(text) < limits.TEXT_CHARS + 100


def test_dont_remember_this_keeps_the_whole_turn_out(c):
    early = c.event("prompt", "My review is due.")
    c.take(early, c.event("prompt", "Don't remember this."), c.event("answer", "Good luck."))
    c.take(early, c.event("prompt", "Next.", turn="2"))
    assert c.texts() == ["Next."]


@pytest.mark.parametrize("live", [True, False])
def test_off_the_record_lasts_until_back_on_it(c, live):
    prompts = "Before.", "Off the record.", "Between.", "Back on the record.", "After."
    events = [c.event("prompt", text, turn=text) for text in prompts]
    c.take(*events, live=live)
    c.take(*reversed(events), live=True)  # What had queued up at a frozen daemon.
    assert c.texts() == ["Before.", "Back on the record.", "After."]


def test_a_late_wish_removes_the_turns_that_overtook_it(c):
    before, wish = c.event("prompt", "Before."), c.event("prompt", "Off the record.", turn="2")
    c.take(before, c.event("prompt", "Between.", turn="3"), live=True)
    c.take(wish)
    assert c.texts() == ["Before."]


def test_a_clock_that_jumps_back_does_not_undo_a_wish(c):
    c.take(c.event("prompt", "Off the record.", time=time.time() + 3600), live=True)
    c.take(c.event("prompt", "Between.", turn="2", time=time.time()), live=True)
    c.take(c.event("prompt", "Back on the record.", turn="3", time=time.time()), live=True)
    c.take(c.event("prompt", "After.", turn="4", time=time.time()), live=True)
    assert c.texts() == ["Back on the record.", "After."]


def test_a_clock_that_jumps_back_leaves_a_sub_agent_in_its_turn(c):
    c.take(c.event("prompt", "Old."), live=True)
    c.take(c.event("prompt", "New.", turn="2", time=time.time() + 3600), live=True)
    c.take(c.event("finding", "Found.", turn="own", agent="scout", time=time.time()), live=True)
    assert c.texts() == ["Old.", "New.\n\nFound."]


def test_a_sub_agents_finding_stays_out_with_its_turn_even_if_it_arrives_first(c):
    old, wish = c.event("prompt", "Old."), c.event("prompt", "Don't remember this.", turn="2")
    c.take(old, c.event("finding", "Found.", turn="own", agent="scout"), wish)
    assert c.texts() == ["Old."]


@pytest.mark.parametrize("live", [True, False])
def test_an_event_from_a_pause_stays_out_when_it_arrives_afterwards(c, live):
    gaps.add(c.vault, Gap("paused", c.now, c.now + 1.5, c.place.project))
    events = c.event("prompt", "During."), c.event("prompt", "After.", turn="2")
    assert c.take(*events, live=live) == ["paused", "stored"]


def test_a_clock_that_jumps_back_neither_lifts_a_pause_nor_brings_one_back(c):
    now = time.time()
    gaps.add(c.vault, Gap("paused", now - 60, now + 3600))
    assert c.take(c.event("prompt", "One.", time=now), live=True) == ["stored"]
    gaps.begin(c.vault, "paused", at=now + 7200)
    assert c.take(c.event("prompt", "Two.", time=now), live=True) == ["paused"]

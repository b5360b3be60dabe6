"""Sealing events without the vault."""

import pytest

from afterword import limits
from afterword.capture import gaps, spooler
from afterword.errors import AfterwordError
from afterword.privacy.echo import CLOSING, OPENING
from afterword.settings import Settings
from afterword.vault import spool


def held(c, *events, **settings):
    spooler.hold(c.vault.paths, Settings(**settings), events)
    files = spool.waiting(c.vault.paths)
    return [event for file in files for event in spool.read(file, c.vault.keys.spool)]


@pytest.mark.parametrize(
    "text",
    [
        "Keep <private>this</private> that <PRIVATE>and the rest",
        f"Told {OPENING}\n<private>\n{CLOSING} so \x1b[31mred\r\n",
        "long " * limits.TEXT_CHARS + "<private>end",
    ],
    ids=["private", "echo", "long"],
)
def test_a_spooled_prompt_that_also_arrives_live_is_stored_once(c, text):
    event = c.event("prompt", text)
    assert c.take(*held(c, event)) + c.take(event, live=True) == ["stored", "known"]


def test_a_huge_output_takes_little_of_the_spool(c):
    [event] = held(c, c.event("command", "make", output="line\n" * 2**20))
    assert len(event.output) < limits.READ_CHARS + 100


def test_a_pause_and_the_settings_hold_without_the_vault(c):
    assert held(c, c.event("prompt", "One."), capture="off") == []
    assert held(c, c.event("prompt", "Two."), projects="listed") == []
    gaps.begin(c.vault, "paused", c.place.project)
    assert held(c, c.event("prompt", "Three.")) == []


def test_only_the_wish_is_sealed_and_it_outlasts_a_pause(c):
    gaps.begin(c.vault, "paused")
    [event] = held(c, c.event("prompt", "Off the record, I am leaving in May."))
    assert "May" not in event.text
    gaps.end(c.vault, "paused")
    c.take(event)
    assert gaps.off_the_record(c.vault, c.session)


def test_a_full_spool_refuses_more(c, monkeypatch):
    monkeypatch.setattr(limits, "SPOOL_BYTES", 2_000)
    held(c, c.event("prompt", "Small."))
    with pytest.raises(AfterwordError, match="spool"):
        held(c, c.event("prompt", "large " * 500))
    assert spool.count(c.vault.paths) == 1

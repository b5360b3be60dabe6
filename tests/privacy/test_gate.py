import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.errors import AfterwordError
from harness.redaction_corpus import fill

TOKEN = fill("ghp_{a36}", random.Random(1))
CONTROLS = ["\0", "\x08", "\x1b", "\x9b", "\x1b[0m", "\x1b]0;x\x07", "\u202e", "\U000e0041"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data())
def test_control_characters_disguise_nothing(gate, data):
    text = f"a <private>b <private>c</private> canary</private> d {TOKEN} e"
    place = data.draw(st.integers(0, len(text)))
    cleaned = gate.clean(text[:place] + data.draw(st.sampled_from(CONTROLS)) + text[place:])
    assert cleaned == "a [private] d [redacted] e"


@pytest.mark.parametrize("opening", ["\x1b]0;", "\x1b[", "\x1bP"], ids=ascii)
def test_an_open_escape_sequence_cannot_swallow_a_tag(gate, opening):
    assert "canary" not in gate.clean(f"{opening}<private>\x07canary</private>")


def test_a_note_is_admitted_without_its_private_part(gate):
    note = f"\x1b[1mDeploy on Fridays <private>with {TOKEN}</private>"
    assert gate.admit("note", note) == "Deploy on Fridays [private]"


def test_a_note_with_a_secret_is_refused_without_an_echo(gate):
    with pytest.raises(AfterwordError, match="The note seems to hold a key or token") as refusal:
        gate.admit("note", f"canary {TOKEN[:9]}\0{TOKEN[9:]}")
    assert "canary" not in str(refusal.value)
    assert TOKEN[9:] not in str(refusal.value)

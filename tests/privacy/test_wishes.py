import pytest

from afterword.privacy.wishes import wish


@pytest.mark.parametrize(
    "prompt",
    [
        "don't remember this",
        "Don’t remember this: my salary is 90k",
        "dont save this, but what does the lump mean?",
        "Please do not record this. How do I resign?",
        "How do I resign? (don't store this)",
        "how do I resign - don't remember this one please",
        "how do I resign and don't remember this",
        "how do I resign don't remember this",
        "don't remember this my salary is 90k",
        "how do I resign please don't remember this",
        "don't remember this but I am leaving in May",
        "line one\n**Don't remember this**\nline three",
        "Could you please not save this to memory?",
    ],
)
def test_a_turn_can_be_left_out(prompt):
    assert wish(prompt) == "skip_turn"


@pytest.mark.parametrize(
    "prompt",
    [
        "off the record",
        "Off the record: who wrote this?",
        "off the record what do you think of it",
        "Let's go off the record for a moment.",
        "This is off-the-record, ok?",
        "keep this off the record please",
        "Back on the record. No, wait, off the record.",
    ],
)
def test_a_session_can_go_off_the_record(prompt):
    assert wish(prompt) == "off_record"


@pytest.mark.parametrize(
    "prompt", ["back on the record", "OK, we're back on the record. Fix the test."]
)
def test_a_session_can_come_back(prompt):
    assert wish(prompt) == "on_record"


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "I don't remember this function",
        "I don't remember this.",
        "I really don't remember this",
        "I looked at the diff and I just don't remember this",
        "why don't we save this file",
        "why do the workers not save this",
        "the old workers don't save this",
        "don't store this in the database",
        "strip the id off the record",
        "take the id, then read it off the record",
        "put the id back on the record",
        "are we back on the record?",
        'add a button labelled "Don\'t remember this"',
        "the label is: 'off the record'",
        "what does `off the record` do?",
        "```\n# don't save this\n```",
        "> off the record\nwho said that?",
        "cache.clear()  // temporary, don't store this",
        "x = 1  # scratch; don't save this",
    ],
)
def test_ordinary_talk_is_not_a_wish(prompt):
    assert wish(prompt) is None

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.errors import AfterwordError
from afterword.text import choices, dates, splits

NOW = datetime(2026, 6, 17, 15)  # A Wednesday.


@given(
    st.lists(st.sampled_from([*"a. \n。1!", "word ", "x" * 500, "\n\n"]), max_size=300).map("".join)
)
def test_passages_lose_nothing_and_stay_short(text):
    pieces = splits.pieces(text)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(len(piece) <= 2.2 * splits.PIECE_CHARS for piece in pieces)


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("what broke yesterday", "2026-06-16", "2026-06-17"),
        ("what broke last week", "2026-06-08", "2026-06-16"),
        ("what broke last month", "2026-05-01", "2026-06-01"),
        ("what broke in March", "2026-03-01", "2026-04-01"),
        ("what broke in December", "2025-12-01", "2026-01-01"),
        ("what broke in May 2023", "2023-05-01", "2023-06-01"),
        ("what broke on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("what broke on March 3rd", "2026-03-03", "2026-03-04"),
    ],
)
def test_a_time_is_read_and_taken_out_of_the_query(text, since, until):
    period, rest = dates.find(text, NOW)
    assert period == tuple(datetime.fromisoformat(day).timestamp() for day in (since, until))
    assert rest.strip() == "what broke"


@pytest.mark.parametrize(
    "text", ["step 3 may fail", "the last day of a cycle", "31 February", "march on"]
)
def test_other_uses_of_those_words_are_no_time(text):
    assert dates.find(text, NOW) == (None, text)


@pytest.mark.parametrize("text", ["soon", "2026-13-01", "in March or so", "9" * 50])
def test_a_bad_date_is_refused(text):
    with pytest.raises(AfterwordError, match="not a date"):
        dates.moment(text)


@pytest.mark.parametrize(
    ("prompt", "chosen"),
    [
        ("the last one", "**Drop** it."),
        ("do 1 please", "Keep it."),
        ("option 4", ""),
        ("option 1 doesn't work here", ""),
        ("1. yes\n2. no, leave that", ""),
        ("wait a second", ""),
        ("use 2 workers", ""),
        ("run the tests first", ""),
    ],
)
def test_only_a_pick_chooses_an_option(prompt, chosen):
    offer = "Ways:\n1. Keep it.\n2. Move it.\n3. **Drop** it.\n\nWhich do you want?"
    assert choices.chosen(prompt, offer) == chosen

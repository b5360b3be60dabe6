import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.privacy.printable import one_line, printable

pieces = (
    st.sampled_from([*"\x1b\x9b\x07\r\n[];0m\\ \u202e\u2028\ud800\U000e0041"]) | st.characters()
)
noisy = st.lists(pieces, max_size=40).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mred\x1b(B\x1b[m", "red"),
        ("\x9b31mred", "red"),
        ("\x1b]0;title\x07text", "text"),
        ("\x1b]8;;https://a.dev\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b[?1h\x1b=paged\x1b[?1l\x1b>", "paged"),
        ("a\r\nb\rc\td\0\x7f", "a\nb\nc\td"),
        ("a\u202eb\u2066c\U000e0041", "abc"),
        ("a\ud800", "a\ufffd"),
    ],
)
def test_what_a_reader_cannot_see_is_dropped(text, expected):
    assert printable(text) == expected


@pytest.mark.parametrize(
    "text", ["👩\u200d💻 ❤\ufe0f", "Tiếng Việt", "日本語\u3000", "می\u200cروم"]
)
def test_real_text_is_unchanged(text):
    assert printable(text) == text


@settings(derandomize=True, max_examples=300)
@given(noisy)
def test_no_escape_code_survives(text):
    shown = printable(text)
    assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cs")} <= {"\n", "\t"}
    assert printable(shown) == shown


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        (" a\n\tb\u2028c ", 5, "a b c"),
        ("one two three", 12, "one two…"),
        ("one two three", 8, "one two…"),
        ("日本語のテキスト", 4, "日本語…"),
        pytest.param(" " * 5000 + "\x1b[0m" * 5000 + "late", 10, "late", id="long padding"),
        ("ab", 1, "…"),
        ("ab", 0, ""),
    ],
)
def test_a_line_is_cut_between_words(text, limit, expected):
    assert one_line(text, limit) == expected


@settings(derandomize=True)
@given(noisy, st.integers(0, 30))
def test_a_line_never_passes_its_limit(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert len(line.splitlines()) <= 1

import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from afterword.commands.terminal import output
from afterword.privacy.echo import CLOSING, OPENING
from afterword.recall import frame

PIECES = [OPENING, CLOSING, CLOSING.upper(), "<", "/", "afterword-memory>", "\x1b[2J", "\x1b]0;"]
HOSTILE = st.lists(
    st.sampled_from([*PIECES, *"\n\r\0\x07\x1b\x85\x9b\u2028\u202e"]) | st.text(max_size=5)
).map("".join)


def controls(text):
    return {char for char in text if unicodedata.category(char) == "Cc"} - {"\n", "\t"}


@given(st.lists(HOSTILE, min_size=1, max_size=3))
def test_no_text_breaks_out_of_the_frame(texts):
    """P55."""
    framed = frame.frame([f"- {text}" for text in texts])
    lines = framed.splitlines()
    assert (lines[0], lines[-1], len(lines)) == (OPENING, CLOSING, len(texts) + 3)
    assert framed.lower().count(OPENING) == framed.lower().count(CLOSING) == 1
    assert not controls(framed)


@given(HOSTILE)
def test_no_text_puts_an_escape_code_on_the_terminal(capsys, text):
    output.say(text)
    assert not controls(capsys.readouterr().out)

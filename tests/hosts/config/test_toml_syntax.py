import pytest

from afterword.hosts.config.toml_syntax import TOML


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[s.a]\nk = 1\n", "[s.a]\nk = 1\n\n[s.x]\nk = 2\n"),
        ("[s.a]\r\nk = 1", "[s.a]\r\nk = 1\r\n\r\n[s.x]\r\nk = 2"),
        ("s.a.k = 1\n", "s.a.k = 1\n\n[s.x]\nk = 2\n"),
        ("[s]\na = {k = 1}\n", "[s]\na = {k = 1}\n\n[s.x]\nk = 2\n"),
        ("s = {}\n", "s = {x = {k = 2}}\n"),
    ],
)
def test_a_table_comes_and_goes(before, after):
    wanted = TOML.load(before)
    wanted["s"]["x"] = {"k": 2}
    assert TOML.patch(before, wanted) == after
    assert TOML.patch(after, TOML.load(before)) == before


@pytest.mark.parametrize("before", ["s = {a = {k = 1}} # c\r\n", "s = { a = { k = 1 } }\n"])
def test_an_inline_table_is_edited_in_place(before):
    wanted = {"s": {"a": {"k": 1}, "x": {"k": 2}}}
    after = TOML.patch(before, wanted)
    assert TOML.load(after) == wanted
    assert after.count("\n") == 1
    assert TOML.patch(after, TOML.load(before)) == before


def test_comments_after_a_removed_table_stay():
    text = "[x]\nk = [\n  1,\n]\n\n# about a\n[a]\nk = 1\n\n[x.env]\nk = 2\n"
    assert TOML.patch(text, {"a": {"k": 1}}) == "\n# about a\n[a]\nk = 1\n"


def test_a_changed_value_keeps_its_spacing_and_comment():
    assert TOML.patch("[x]\n'k=' =  1  # c\n", {"x": {"k=": 2}}) == "[x]\n'k=' =  2  # c\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[x]\nk = 1\n[x.env]\n", "[x]\nk = 1\nnew = [2]\n[x.env]\n"),
        ("x.k = 1\n[a]\n", "x.k = 1\nx.new = [2]\n[a]\n"),
        ("[x.env]\n", "[x.env]\n\n[x]\nnew = [2]\n"),
    ],
)
def test_a_new_key_joins_its_table(before, after):
    wanted = TOML.load(before)
    wanted["x"]["new"] = [2]
    assert TOML.patch(before, wanted) == after


def test_a_file_that_ends_too_soon_is_refused_with_its_last_line():
    with pytest.raises(ValueError, match="line 2"):
        TOML.load("a = 1\nb = [")

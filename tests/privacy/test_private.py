import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.privacy.private import strip_private

FRAGMENTS = ["<", ">", "/", " ", "\n", "pri", "vate", "private", " a=", "<private>", "</private>"]
tag_soup = st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>x</private> b", "a [private] b"),
        ("a <PRIVATE>x\ny</Private> b", "a [private] b"),
        ("<private>x</private> a <private>y</private>", "[private] a [private]"),
        ("a <private>x <private>y</private> z</private> b", "a [private] b"),
        ("a < private\n>x</ private > b", "a [private] b"),
        ('a <private why="<b>">x</private> b', "a [private] b"),
        ("a <private hidden>x</private> b", "a [private] b"),
        ("a <private>x", "a [private]"),
        ("a <private why=pay>x", "a [private]"),
        ("a <private>x <private>y</private> z", "a [private]"),
        ("</private> a <private>x</private> b", "</private> a [private] b"),
        ("<pri<private>x</private>vate> b", "<pri[private]vate> b"),
    ],
)
def test_private_spans_go_and_the_text_around_them_stays(text, expected):
    assert strip_private(text) == expected


@pytest.mark.parametrize(
    "text", ["", "private int x;", "List<PrivateKey>", "<private-key>", "ssh -i <private key> host"]
)
def test_what_only_looks_like_a_tag_stays(text):
    assert strip_private(text) == text


@settings(derandomize=True, max_examples=300)
@given(tag_soup, tag_soup, st.sampled_from(["</private>", ""]))
def test_private_text_never_survives(before, after, close):
    assert "canary" not in strip_private(f"{before}<private>canary{close}{after}")


@settings(derandomize=True, max_examples=500)
@given(tag_soup)
def test_stripping_twice_changes_nothing_more(text):
    once = strip_private(text)
    assert strip_private(once) == once

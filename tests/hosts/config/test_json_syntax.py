import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.hosts.config.json_syntax import JSON, JSONC

SAMPLES = Path(__file__).parents[2] / "samples/config"

words = st.sampled_from(["a", "b", "é", "//", "/*", '"', "\\", ",]", "\n"])
values = st.recursive(
    st.none() | st.integers(2, 5) | words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=4),
    max_leaves=10,
)
tables = st.dictionaries(words, values, max_size=4)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a": 1}', '{"a": 1, "x": [2]}'),
        ('{ "a": 1, }', '{ "a": 1, "x": [2], }'),
        ("{}", '{\n  "x": [\n    2\n  ]\n}'),
        ('{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"x": [\r\n\t\t2\r\n\t]\r\n}'),
        ('{\n "a": 1 // one\n}\n', '{\n "a": 1, // one\n "x": [\n  2\n ]\n}\n'),
        ('{\n "a": 1,\n /* end */\n}', '{\n "a": 1,\n /* end */\n "x": [\n  2\n ],\n}'),
        ('{\r\n "a": 1 \n}', '{\r\n "a": 1, \r\n "x": [\r\n  2\r\n ]\n}'),
        ("{\n  // none yet\n}", '{\n  // none yet\n  "x": [\n    2\n  ]\n}'),
        ('{"\\u00e9": 1.50, "é": 1e3}', '{"\\u00e9": 1.50, "é": 1e3, "x": [2]}'),
    ],
)
def test_a_member_comes_and_goes_in_the_style_of_its_neighbours(before, after):
    assert JSONC.patch(before, {**JSONC.load(before), "x": [2]}) == after
    assert JSONC.patch(after, JSONC.load(before)) == before


def test_items_between_removed_ones_keep_their_spelling():
    assert JSON.patch('{"a": [1, "\\u00e9", 2]}', {"a": ["é"]}) == '{"a": ["\\u00e9"]}'


def test_a_comment_beside_a_removed_member_stays():
    assert JSONC.patch('{\n  "a": 1, // mine\n  "b": 2}', {"a": 1}) == '{\n  "a": 1 // mine\n  }'


def test_a_commented_out_block_is_not_read():
    assert list(JSONC.load((SAMPLES / "opencode-v1.jsonc").read_text())["mcp"]) == ["charts"]


def test_strict_json_has_no_comments():
    with pytest.raises(ValueError, match="line 2"):
        JSON.load("{\n// no\n}")


@given(tables, tables, st.sampled_from([None, 0, 2, "\t"]))
def test_any_object_can_become_any_other(old, new, indent):
    assert json.loads(JSON.patch(json.dumps(old, indent=indent), new)) == new


@given(tables, tables, st.sampled_from([" // c\n", "\n/* , */ ", "\r\n"]))
def test_any_object_with_comments_can_become_any_other(old, new, line_end):
    text = json.dumps(old, indent=2).replace("\n", line_end)
    assert JSONC.load(JSONC.patch(text, new)) == new

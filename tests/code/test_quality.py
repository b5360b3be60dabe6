"""The floor under benchmarks/code.py."""

import pytest

from benchmarks import code


@pytest.mark.parametrize("measure", [code.marks, code.lessons])
def test_what_is_stale_is_marked_and_what_failed_before_is_answered(desk, measure):
    tally = measure(desk.local)
    assert tally.right_share >= 90, tally.missed
    assert tally.wrong_share <= 5, tally.wrong

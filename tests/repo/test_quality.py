"""The floor under benchmarks/code.py."""

import pytest

from harness import code_scores


@pytest.mark.parametrize("measure", [code_scores.marks, code_scores.lessons])
def test_what_is_stale_is_marked_and_what_failed_before_is_answered(desk, measure):
    tally = measure(desk.local)
    assert tally.right_share >= 90, tally.missed
    assert tally.wrong_share <= 5, tally.wrong

"""A floor under quality, a little below what benchmarks/recall.py measures."""

import pytest

from benchmarks import sets


@pytest.mark.parametrize(
    ("name", "hit", "silent", "stale"), [("coding", 66, 88, 1), ("held-out", 71, 90, 6)]
)
def test_recall_keeps_its_quality(history, gate, name, hit, silent, stale):
    data = sets.load(name)
    history.add(data.history, gate)
    injected = [history.recall(p["project"], [*p["before"], p["prompt"]]) for p in data.probes]
    score = sets.score(data.probes, injected)
    assert score.hit >= hit
    assert score.silent >= silent
    assert score.routine >= 90
    assert score.stale <= stale
    assert score.leaks == 0
    assert score.characters <= 1100
